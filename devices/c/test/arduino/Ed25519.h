#pragma once
#include <sodium.h>

struct Ed25519 {
  static bool verify(const uint8_t signature[64], const uint8_t key[32], const void *message, size_t size) {
    return crypto_sign_verify_detached(signature, static_cast<const uint8_t *>(message), size, key) == 0;
  }
};
