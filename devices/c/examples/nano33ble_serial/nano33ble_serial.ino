// The motion sensor of a Nano 33 BLE. The model runs on the board, and
//
//   whittle forward PORT --task har --device wrist
//
// carries its samples up and its releases down. They are kept in RAM, so they come again after a reset. It needs the
// Crypto library, and the sensor's: Arduino_BMI270_BMM150 for a Rev2, or else Arduino_LSM9DS1.
//
// NEVER COMPILED FOR THE BOARD: only on a host, against stand-ins.
#include <Arduino_BMI270_BMM150.h>
#include <Ed25519.h>
#include <whittle.h>

const char PUBLIC_KEY[] = "the 64 digits that `whittle key` prints";
const char *const CHANNELS[] = {"ax", "ay", "az", "gx", "gy", "gz"};
const uint16_t CHANNEL_COUNT = 6, WINDOW_MAX = 256, FRAME_LENGTH = 10, MODEL_BYTES_MAX = 4096;

uint8_t publicKey[WHITTLE_PUBLIC_KEY_BYTES];
uint8_t packet[384], inbox[sizeof packet];
uint8_t slots[2][WHITTLE_SLOT_BYTES(MODEL_BYTES_MAX)];
float rows[FRAME_LENGTH][CHANNEL_COUNT];
float memory[WHITTLE_STREAM_FLOATS(CHANNEL_COUNT, WINDOW_MAX)];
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

// Each write is a USB packet, so a frame is gathered first.
void writeByte(void *, uint8_t byte) {
  static uint8_t gathered[64];
  static size_t size;
  gathered[size++] = byte;
  if (size < sizeof gathered && byte != '\n') return;
  Serial.write(gathered, size);
  size = 0;
}

void setup() {
  Serial.begin(115200);
  require(whittle_public_key_from_hex(publicKey, PUBLIC_KEY), "Fill in PUBLIC_KEY");
  require(IMU.begin(), "The sensor does not answer");

  // `whittle forward` puts its own prefix and device in place of these.
  config.identity = {"w", "har", "default", "d"};
  config.sensor = {CHANNELS, CHANNEL_COUNT, WINDOW_MAX};
  config.sampling = {WHITTLE_FORMAT_FLOAT32, 50, rows, FRAME_LENGTH, memory, sizeof memory / sizeof *memory};
  config.transport = {whittle_serial_publish, &host, packet, sizeof packet};
  config.storage = {{slots[0], slots[1]}, sizeof slots[0], NULL, NULL, NULL};
  config.trust = {verify, publicKey, {NULL, 0}};
  const whittle_status_t status = whittle_device_init(&device, &config, 0);
  require(status == WHITTLE_OK, whittle_status_name(status));
  whittle_serial_init(&host, &device, writeByte, NULL, inbox, sizeof inbox);
  device.sends_predictions = true;
}

// The sensor runs at about 100 Hz, whatever the task's rate. A sample is the mean of the readings in its period.
float sums[CHANNEL_COUNT];
uint16_t readingCount;

void addReading() {
  float reading[CHANNEL_COUNT];
  IMU.readAcceleration(reading[0], reading[1], reading[2]);
  IMU.readGyroscope(reading[3], reading[4], reading[5]);
  for (size_t at = 0; at < CHANNEL_COUNT; at++) sums[at] += at < 3 ? reading[at] : reading[at] * (float)DEG_TO_RAD;
  readingCount++;
}

void loop() {
  while (Serial.available() > 0) whittle_serial_receive(&host, Serial.read(), millis());
  whittle_serial_tick(&host, millis());
  if (IMU.accelerationAvailable()) addReading();

  static uint32_t sampledUs;
  const uint32_t periodUs = 1e6f / whittle_device_rate_hz(&device), elapsedUs = micros() - sampledUs;
  if (elapsedUs < periodUs || readingCount == 0) return;
  sampledUs += elapsedUs - elapsedUs % periodUs;

  float sample[CHANNEL_COUNT];
  for (size_t at = 0; at < CHANNEL_COUNT; at++) {
    sample[at] = sums[at] / readingCount;
    sums[at] = 0;
  }
  readingCount = 0;
  whittle_prediction_t prediction;
  whittle_device_push(&device, sample, millis(), &prediction);
}
