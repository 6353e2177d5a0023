// Prints what it is asked to publish, as script.h does. The broker is there if the working folder has a file "broker",
// whose bytes it then delivers as one message. Otherwise connecting takes as long to fail as on an ESP32.
#pragma once
#include <fstream>
#include <iterator>
#include <vector>

#include "WiFi.h"

class PubSubClient {
  bool isConnected = false;
  void (*deliver)(char *, uint8_t *, unsigned int) = nullptr;

public:
  explicit PubSubClient(Client &) {
  }
  PubSubClient &setServer(const char *, uint16_t) {
    return *this;
  }
  PubSubClient &setCallback(void (*callback)(char *, uint8_t *, unsigned int)) {
    deliver = callback;
    return *this;
  }
  bool setBufferSize(uint16_t) {
    return true;
  }
  bool connect(const char *, const char *, const char *, const char *, uint8_t, bool, const char *) {
    isConnected = std::ifstream("broker").good();
    if (!isConnected) delay(3000);
    return isConnected;
  }
  bool subscribe(const char *topic) {
    std::ifstream file("broker");
    std::vector<uint8_t> payload(std::istreambuf_iterator<char>(file), {});
    deliver(const_cast<char *>(topic), payload.data(), payload.size());
    return isConnected;
  }
  bool loop() {
    return isConnected;
  }

  bool publish(const char *topic, const uint8_t *payload, unsigned int size) {
    if (!isConnected) return false;
    printf("sent %s ", topic);
    for (unsigned int at = 0; at < size; at++) printf("%02x", payload[at]);
    putchar('\n');
    return true;
  }
};
