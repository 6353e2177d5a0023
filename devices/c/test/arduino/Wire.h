// A bus with a simulated MPU-6050 that lies still.
#pragma once
#include "../mpu6050.h"
#include "Arduino.h"

class TwoWire {
  mpu_t mpu = {};
  bool isAddressed = false;

public:
  bool begin() {
    mpu.measure = [](float *sample) {
      for (int axis = 0; axis < 6; axis++) sample[axis] = axis == 2;
    };
    return true;
  }
  bool setClock(uint32_t) {
    return true;
  }
  void beginTransmission(uint8_t address) {
    isAddressed = address == MPU_ADDRESS;
    mpu_run_until(&mpu, simulatedUs);
    mpu_start(&mpu);
  }
  size_t write(uint8_t byte) {
    mpu_write(&mpu, byte);
    return 1;
  }
  uint8_t endTransmission() {
    return isAddressed ? 0 : 2;
  }
  uint8_t requestFrom(uint8_t, uint8_t size) {
    return size;
  }
  int read() {
    return mpu_read(&mpu);
  }
};
static TwoWire Wire;
