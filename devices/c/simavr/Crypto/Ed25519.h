// Stands in for the Crypto library, which Debian lacks. The emulator checks the signature, with libsodium.
#pragma once
#include <stddef.h>

#include "../host_call.h"

struct Ed25519 {
  static bool verify(const uint8_t signature[64], const uint8_t key[32], const void *message, size_t size) {
    return host_call(HOST_VERIFY, (uintptr_t)signature, (uintptr_t)key, (uintptr_t)message, size);
  }
};
