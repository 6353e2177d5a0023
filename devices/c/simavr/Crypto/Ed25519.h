// Stands in for the Crypto library, which Debian lacks. The emulator checks the signature, with libsodium. This
// only fills the 1.5 kB of stack that the library asks for, so that a sketch which cannot spare them fails.
#pragma once
#include <stddef.h>

#include "../host_call.h"

struct Ed25519 {
  __attribute__((noinline)) static bool verify(const uint8_t signature[64], const uint8_t key[32], const void *message,
                                               size_t size) {
    volatile uint8_t stack[1536];
    for (size_t at = 0; at < sizeof stack; at++) stack[at] = 0xa5;
    return host_call(HOST_VERIFY, (uintptr_t)signature, (uintptr_t)key, (uintptr_t)message, size);
  }
};
