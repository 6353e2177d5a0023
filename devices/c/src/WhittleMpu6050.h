// An MPU-6050 on Arduino's Wire, for the examples. It samples on its own clock into its own queue, which holds 85
// samples. So none is lost or late while the sketch computes a window.
#ifndef WHITTLE_MPU6050_H
#define WHITTLE_MPU6050_H

#include <Arduino.h>
#include <Wire.h>

const uint8_t MPU6050_CHANNEL_COUNT = 6;
const char *const MPU6050_CHANNELS[] = {"ax", "ay", "az", "gx", "gy", "gz"};
// What a count is worth in g and in rad/s, at ranges of ±4 g and ±500°/s.
const float MPU6050_SCALES[] = {1 / 8192.0f, 1 / 8192.0f, 1 / 8192.0f, 2.6646e-4f, 2.6646e-4f, 2.6646e-4f};

class Mpu6050 {
public:
  // Gives false when no sensor answers.
  bool begin(float rateHz) {
    Wire.begin();
    Wire.setClock(400000);
    const bool answers = write(POWER, GYROSCOPE_CLOCK) && write(FILTER, LOW_PASS_20_HZ) &&
                         write(GYROSCOPE_RANGE, SECOND_RANGE) && write(ACCELEROMETER_RANGE, SECOND_RANGE) &&
                         write(QUEUED_SENSORS, BOTH_SENSORS);
    if (answers) follow(rateHz);
    return answers;
  }

  // Changes to the rate that a new model asks for, or the nearest that is 1,000 Hz divided by 1 to 256.
  void follow(float rateHz) {
    if (rateHz == wantedHz) return;
    wantedHz = rateHz;
    periodMs = constrain(1000 / rateHz + 0.5f, 1, 256);
    write(RATE_DIVIDER, periodMs - 1);
    restartQueue();
  }

  // Takes the oldest sample that waits, and tells when it was measured. Gives false when none does.
  bool read(int16_t *counts, uint32_t *timeMs) {
    if (!request(QUEUE_BYTES, 2)) return false;
    const uint16_t bytes = nextWord();
    // A full queue overwrites parts of samples.
    if (bytes > QUEUE_BYTES_MAX - SAMPLE_BYTES) restartQueue();
    if (bytes < SAMPLE_BYTES || bytes > QUEUE_BYTES_MAX - SAMPLE_BYTES) return false;
    *timeMs = millis() - (uint32_t)(bytes / SAMPLE_BYTES - 1) * periodMs;
    if (!request(QUEUE, SAMPLE_BYTES)) return false;
    for (uint8_t at = 0; at < MPU6050_CHANNEL_COUNT; at++) counts[at] = (int16_t)nextWord();
    return true;
  }

private:
  enum Register : uint8_t {
    RATE_DIVIDER = 0x19,
    FILTER = 0x1a,
    GYROSCOPE_RANGE = 0x1b,
    ACCELEROMETER_RANGE = 0x1c,
    QUEUED_SENSORS = 0x23,
    CONTROL = 0x6a,
    POWER = 0x6b,
    QUEUE_BYTES = 0x72,
    QUEUE = 0x74,
  };
  enum {
    GYROSCOPE_CLOCK = 1,
    LOW_PASS_20_HZ = 4,
    SECOND_RANGE = 8,
    BOTH_SENSORS = 0x78,
    QUEUE_RESET = 4,
    QUEUE_ON = 0x40
  };
  enum { ADDRESS = 0x68, SAMPLE_BYTES = 12, QUEUE_BYTES_MAX = 1024 };
  float wantedHz = 0;
  uint16_t periodMs = 0;

  bool write(Register place, uint8_t value) {
    Wire.beginTransmission((uint8_t)ADDRESS);
    Wire.write((uint8_t)place);
    Wire.write(value);
    return Wire.endTransmission() == 0;
  }

  bool request(Register place, uint8_t size) {
    Wire.beginTransmission((uint8_t)ADDRESS);
    Wire.write((uint8_t)place);
    return Wire.endTransmission() == 0 && Wire.requestFrom((uint8_t)ADDRESS, size) == size;
  }

  uint16_t nextWord() {
    const uint16_t high = Wire.read();
    return high << 8 | Wire.read();
  }

  void restartQueue() {
    write(CONTROL, QUEUE_RESET);
    write(CONTROL, QUEUE_ON);
  }
};

#endif
