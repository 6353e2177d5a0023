// The least that makes a device: an MPU-6050 whose samples are printed. It fits an Uno. The model runs in
//
//   whittle forward PORT --task har --device wrist
#include <WhittleMpu6050.h>

Mpu6050 sensor;

void setup() {
  Serial.begin(115200);
  while (!sensor.begin(50)) {
    Serial.println(F("No MPU-6050 answers. Check SDA and SCL"));
    delay(1000);
  }
  Serial.println(F("ms,ax,ay,az,gx,gy,gz"));
}

void loop() {
  int16_t counts[MPU6050_CHANNEL_COUNT];
  uint32_t timeMs;
  if (!sensor.read(counts, &timeMs)) return delay(3);
  Serial.print(timeMs);
  for (uint8_t at = 0; at < MPU6050_CHANNEL_COUNT; at++) {
    Serial.print(',');
    Serial.print(counts[at] * MPU6050_SCALES[at], 4);
  }
  Serial.println();
}
