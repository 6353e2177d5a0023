// Stand-ins for the few calls that the sketches make, with the libraries' own signatures. Time is simulated.
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "FreeRTOS.h"

#define DEG_TO_RAD 0.017453292519943295
#define constrain(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

enum { LOW = 0, HIGH = 1, INPUT_PULLUP = 5 };

extern unsigned long simulatedUs;

inline unsigned long micros() {
  return simulatedUs;
}
inline unsigned long millis() {
  return simulatedUs / 1000;
}
// Holds up the caller, and no other task.
void delay(uint32_t ms);

inline long random(long least, long) {
  return least;
}
inline void pinMode(uint8_t, uint8_t) {
}
inline int digitalRead(uint8_t pin) {
  return pin == 25 ? LOW : HIGH;
}

// What is printed is a line on standard output, after its time. Bytes that are written go there as they are.
struct HardwareSerial {
  void begin(unsigned long) {
  }
  int available() {
    return 0;
  }
  int read() {
    return -1;
  }
  size_t write(const uint8_t *bytes, size_t size) {
    return fwrite(bytes, 1, size, stdout);
  }
  size_t println(const char *text) {
    return printf("%s\n", text);
  }
  template <typename... Values> size_t printf(const char *format, Values... values) {
    return ::printf("printed %lu ", millis()) + ::printf(format, values...);
  }
};
extern HardwareSerial Serial;
