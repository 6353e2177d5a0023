// An ESP32 on Wi-Fi, with an MPU-6050 and two buttons. Hold one while you shake it and the other while it rests, and
// the gateway's task "har" sends back a model. That survives a restart, and runs whether or not the gateway is there.
//
// NEVER COMPILED FOR THE BOARD: only on a host, against stand-ins. It is written for arduino-esp32 3, PubSubClient and
// the Crypto library.
#include <Ed25519.h>
#include <Preferences.h>
#include <PubSubClient.h>
#include <WhittleMpu6050.h>
#include <WiFi.h>
#include <atomic>
#include <whittle.h>

const char NETWORK[] = "your network";
const char PASSWORD[] = "its password";
const char GATEWAY[] = "the gateway's address";
const char SECRET[] = "what `whittle device add` prints for this device's name";
const char PUBLIC_KEY[] = "the 64 digits that `whittle key` prints";

const uint8_t SHAKING_PIN = 25, RESTING_PIN = 26;
const uint16_t RATE_HZ = 50, WINDOW_MAX = 128, FRAME_LENGTH = 20, MODEL_BYTES_MAX = 2048, PACKET_BYTES = 512;
const uint32_t RECONNECT_MS = 5000;

Mpu6050 sensor;
Preferences preferences;
uint8_t publicKey[WHITTLE_PUBLIC_KEY_BYTES];
uint8_t packet[PACKET_BYTES];
uint8_t stored[MODEL_BYTES_MAX], slots[2][WHITTLE_SLOT_BYTES(MODEL_BYTES_MAX)];
int16_t rows[FRAME_LENGTH][MPU6050_CHANNEL_COUNT];
float memory[WHITTLE_STREAM_FLOATS(MPU6050_CHANNEL_COUNT, WINDOW_MAX)];
whittle_config_t config;
whittle_device_t device;

// Connecting and sending can block for seconds, so the network has a task of its own. It shares only these with the
// loop.
struct Message {
  char topic[192];
  uint8_t payload[PACKET_BYTES];
  size_t size;
};
QueueHandle_t outgoing, incoming;
std::atomic<bool> isOnline, needsGreeting;

bool enqueue(QueueHandle_t queue, const char *topic, const uint8_t *payload, size_t size) {
  Message message;
  snprintf(message.topic, sizeof message.topic, "%s", topic);
  memcpy(message.payload, payload, message.size = size);
  return xQueueSend(queue, &message, 0) == pdTRUE;
}

bool publish(void *, const char *topic, const uint8_t *payload, size_t size) {
  return isOnline && enqueue(outgoing, topic, payload, size);
}

void receive(char *topic, uint8_t *payload, unsigned int size) {
  enqueue(incoming, topic, payload, size);
}

bool logIn(PubSubClient &mqtt) {
  char topic[sizeof Message::topic];
  whittle_topic(&config.identity, WHITTLE_ROUTE_PRESENCE, topic, sizeof topic);
  const char *name = config.identity.device;
  if (WiFi.status() != WL_CONNECTED || !mqtt.connect(name, name, SECRET, topic, 1, false, WHITTLE_WILL)) return false;
  whittle_topic(&config.identity, WHITTLE_ROUTE_CHUNKS, topic, sizeof topic);
  return mqtt.subscribe(topic);
}

void runNetwork(void *) {
  WiFiClient network;
  PubSubClient mqtt(network);
  mqtt.setServer(GATEWAY, 1883).setCallback(receive).setBufferSize(PACKET_BYTES);
  WiFi.begin(NETWORK, PASSWORD);
  for (;; delay(RECONNECT_MS)) {
    if (!logIn(mqtt)) continue;
    isOnline = true;
    needsGreeting = true;
    for (Message message; mqtt.loop(); delay(5)) {
      while (xQueueReceive(outgoing, &message, 0) == pdTRUE) mqtt.publish(message.topic, message.payload, message.size);
    }
    isOnline = false;
  }
}

void require(bool condition, const char *complaint) {
  while (!condition) {
    Serial.println(complaint);
    delay(1000);
  }
}

bool verify(const uint8_t *signature, const uint8_t *message, size_t size, const uint8_t *key) {
  return Ed25519::verify(signature, key, message, size);
}

void setup() {
  Serial.begin(115200);
  pinMode(SHAKING_PIN, INPUT_PULLUP);
  pinMode(RESTING_PIN, INPUT_PULLUP);
  require(whittle_public_key_from_hex(publicKey, PUBLIC_KEY), "Fill in PUBLIC_KEY");
  require(sensor.begin(RATE_HZ), "No MPU-6050 answers");

  // The running release is kept under a name of its own in NVS, which replaces a value whole or not at all.
  preferences.begin("whittle");
  config.identity = {"whittle", "har", "default", "esp32-1"};
  config.sensor = {MPU6050_CHANNELS, MPU6050_CHANNEL_COUNT, WINDOW_MAX};
  config.sampling = {WHITTLE_FORMAT_INT16, RATE_HZ, rows, FRAME_LENGTH, memory, sizeof memory / sizeof *memory};
  config.transport = {publish, NULL, packet, sizeof packet};
  config.storage = {{slots[0], slots[1]}, sizeof slots[0], NULL, NULL, NULL};
  config.trust = {verify, publicKey, {stored, preferences.getBytes("release", stored, sizeof stored)}};
  whittle_status_t status = whittle_device_init(&device, &config, random(1, 65536));
  if (status != WHITTLE_OK) {
    // The release may be from other firmware.
    config.trust.first_model.size = 0;
    status = whittle_device_init(&device, &config, random(1, 65536));
  }
  require(status == WHITTLE_OK, whittle_status_name(status));
  whittle_stream_scale(&device.stream, MPU6050_SCALES);

  outgoing = xQueueCreate(8, sizeof(Message));
  incoming = xQueueCreate(2, sizeof(Message));
  xTaskCreate(runNetwork, "network", 8192, NULL, 1, NULL);
}

void talk() {
  if (needsGreeting.exchange(false)) whittle_device_greet(&device, millis());
  static Message chunk;
  if (xQueueReceive(incoming, &chunk, 0) == pdTRUE &&
      whittle_device_receive(&device, chunk.payload, chunk.size, millis()) == WHITTLE_UPDATE_SWAPPED) {
    preferences.putBytes("release", device.stream.model.bytes.data, device.stream.model.bytes.size);
  }
  whittle_device_tick(&device, millis());
}

void loop() {
  talk();
  sensor.follow(whittle_device_rate_hz(&device));
  int16_t counts[MPU6050_CHANNEL_COUNT];
  uint32_t timeMs;
  if (!sensor.read(counts, &timeMs)) return delay(2);

  const bool shaking = digitalRead(SHAKING_PIN) == LOW, resting = digitalRead(RESTING_PIN) == LOW;
  whittle_device_label(&device, shaking ? "shaking" : resting ? "resting" : NULL);
  whittle_prediction_t prediction;
  if (whittle_device_push(&device, counts, timeMs, &prediction)) {
    Serial.printf("%.*s\n", (int)prediction.label.size, (const char *)prediction.label.data);
  }
}
