// An MPU-6050 on a board with 8 kB of RAM or more, such as a Mega 2560. The model runs on the board, and
//
//   whittle forward PORT --task har --device wrist
//
// carries its samples up and its releases down. They are kept in RAM, so they come again after a reset. It needs the
// Crypto library. docs/serial.md says how far it has been tested.
#include <Ed25519.h>
#include <WhittleMpu6050.h>
#include <whittle.h>

#if defined(__AVR__) && !WHITTLE_INTEGER
#error "An AVR has RAM only for a window of integers. Set WHITTLE_INTEGER to 1 in whittle_limits.h"
#endif

const char PUBLIC_KEY[] = "the 64 digits that `whittle key` prints";
const uint16_t RATE_HZ = 50, WINDOW_MAX = 128, FRAME_LENGTH = 8;
#ifdef __AVR__
// Checking a signature takes 1.5 kB of stack, which leaves room for no more. Give the task's profile `maxBytes: 512`.
const uint16_t MODEL_BYTES_MAX = 512;
#else
const uint16_t MODEL_BYTES_MAX = 2048;
#endif

Mpu6050 sensor;
uint8_t publicKey[WHITTLE_PUBLIC_KEY_BYTES];
uint8_t packet[288], inbox[sizeof packet];
uint8_t slots[2][WHITTLE_SLOT_BYTES(MODEL_BYTES_MAX)];
int16_t rows[FRAME_LENGTH][MPU6050_CHANNEL_COUNT];
float memory[WHITTLE_STREAM_FLOATS(MPU6050_CHANNEL_COUNT, WINDOW_MAX)];
whittle_config_t config;
whittle_device_t device;
whittle_serial_t host;

void require(bool condition, const char *complaint) {
  while (!condition) {
    Serial.println(complaint);
    delay(1000);
  }
}

bool verify(const uint8_t *signature, const uint8_t *message, size_t size, const uint8_t *key) {
  return Ed25519::verify(signature, key, message, size);
}

void writeByte(void *, uint8_t byte) {
  Serial.write(byte);
}

void setup() {
  Serial.begin(115200);
  pinMode(LED_BUILTIN, OUTPUT);
  require(whittle_public_key_from_hex(publicKey, PUBLIC_KEY), "Fill in PUBLIC_KEY");
  require(sensor.begin(RATE_HZ), "No MPU-6050 answers");

  // `whittle forward` puts its own prefix and device in place of these.
  config.identity = {"w", "har", "default", "d"};
  config.sensor = {MPU6050_CHANNELS, MPU6050_CHANNEL_COUNT, WINDOW_MAX};
  config.sampling = {WHITTLE_FORMAT_INT16, RATE_HZ, rows, FRAME_LENGTH, memory, sizeof memory / sizeof *memory};
  config.transport = {whittle_serial_publish, &host, packet, sizeof packet};
  config.storage = {{slots[0], slots[1]}, sizeof slots[0], NULL, NULL, NULL};
  config.trust = {verify, publicKey, {NULL, 0}};
  const whittle_status_t status = whittle_device_init(&device, &config, 0);
  require(status == WHITTLE_OK, whittle_status_name(status));
  whittle_stream_scale(&device.stream, MPU6050_SCALES);
  whittle_serial_init(&host, &device, writeByte, NULL, inbox, sizeof inbox);
  device.sends_predictions = true;
  Serial.println("Ready");
}

void loop() {
  while (Serial.available() > 0) whittle_serial_receive(&host, Serial.read(), millis());
  whittle_serial_tick(&host, millis());
  sensor.follow(whittle_device_rate_hz(&device));

  int16_t counts[MPU6050_CHANNEL_COUNT];
  uint32_t timeMs;
  if (!sensor.read(counts, &timeMs)) return delay(3);
  whittle_prediction_t prediction;
  if (whittle_device_push(&device, counts, timeMs, &prediction)) {
    digitalWrite(LED_BUILTIN, whittle_bytes_equal_text(prediction.label, "wave"));
  }
}
