// A sensor that turns about its z axis at 90°/s, and has a reading every 10 ms.
#pragma once
#include "Arduino.h"

class BoschSensorClass {
  unsigned long readings = 0;

public:
  int begin() {
    return 1;
  }
  int accelerationAvailable() {
    return millis() / 10 > readings;
  }
  int readAcceleration(float &x, float &y, float &z) {
    readings++;
    x = y = 0, z = 1;
    return 1;
  }
  int readGyroscope(float &x, float &y, float &z) {
    x = y = 0, z = 90;
    return 1;
  }
};
static BoschSensorClass IMU;
