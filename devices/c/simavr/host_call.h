// How a program on the emulated ATmega2560 calls on the emulator, as semihosting lets one on QEMU. It puts the address
// of up to four 16-bit arguments in two spare registers, and then the kind of call in a third.
#ifndef HOST_CALL_H
#define HOST_CALL_H

#include <stdint.h>

enum { HOST_CALL_KIND = 0x3e, HOST_CALL_LOW = 0x4a, HOST_CALL_HIGH = 0x4b }; // GPIOR0, GPIOR1 and GPIOR2.

// A result takes the place of the first argument.
enum {
  HOST_READ,        // Address and size, from the file "requests". Gives how many bytes there were.
  HOST_WRITE,       // Address and size, to the file "replies".
  HOST_EXIT,        // The exit code.
  HOST_METER_START, // None.
  HOST_METER_READ,  // The address of a cost_t to fill in.
  HOST_VERIFY, // The addresses of a signature, a key and a message, and its size. Gives whether Ed25519 accepts them.
};

#ifdef __AVR__
static inline uint16_t host_call(uint8_t kind, uint16_t a, uint16_t b, uint16_t c, uint16_t d) {
  volatile uint16_t arguments[] = {a, b, c, d};
  __asm__ volatile("" ::: "memory");
  *(volatile uint8_t *)HOST_CALL_LOW = (uint8_t)(uintptr_t)arguments;
  *(volatile uint8_t *)HOST_CALL_HIGH = (uint8_t)((uintptr_t)arguments >> 8);
  *(volatile uint8_t *)HOST_CALL_KIND = kind;
  __asm__ volatile("" ::: "memory");
  return arguments[0];
}
#endif

#endif
