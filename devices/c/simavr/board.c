// An Arduino Mega 2560 with an MPU-6050: run-board IMAGE
//
// Its serial line is standard input and output. The sensor takes each sample from descriptor 3, as six floats, and
// answers with a byte. While there is none the whole board waits, so the other end sets the pace of time.
#include <avr_twi.h>
#include <avr_uart.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "chip.h"
#include "mpu6050.h"

#define MOTION 3
#define CYCLES_PER_US 16
// A little slower than 115,200 baud.
#define BYTE_CYCLES 1600

static void measure(float *sample) {
  fflush(stdout);
  if (recv(MOTION, sample, 6 * sizeof *sample, MSG_WAITALL) <= 0 || write(MOTION, "", 1) != 1) exit(EXIT_SUCCESS);
}

// simavr would let a sleeping chip wait in real time.
static void skip_sleep(avr_t *chip, avr_cycle_count_t cycles) {
  (void)chip, (void)cycles;
}

static mpu_t mpu = {.measure = measure};

static void on_bus(avr_irq_t *irq, uint32_t value, void *context) {
  (void)irq;
  avr_t *chip = context;
  const avr_twi_msg_t message = ((avr_twi_msg_irq_t){.u.v = value}).u.twi;
  avr_irq_t *reply = avr_io_getirq(chip, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT);
  if (message.addr >> 1 != MPU_ADDRESS) return;
  if (message.msg & TWI_COND_START) {
    mpu_run_until(&mpu, chip->cycle / CYCLES_PER_US);
    mpu_start(&mpu);
  }
  if (message.msg & TWI_COND_WRITE) mpu_write(&mpu, message.data);
  if (message.msg & (TWI_COND_START | TWI_COND_WRITE))
    avr_raise_irq(reply, avr_twi_irq_msg(TWI_COND_ACK, message.addr, 1));
  if (message.msg & TWI_COND_READ) avr_raise_irq(reply, avr_twi_irq_msg(TWI_COND_READ, message.addr, mpu_read(&mpu)));
}

static void on_byte_sent(avr_irq_t *irq, uint32_t byte, void *context) {
  (void)irq, (void)context;
  putchar((int)byte);
}

static avr_cycle_count_t receive_byte(avr_t *chip, avr_cycle_count_t when, void *context) {
  struct pollfd input = {STDIN_FILENO, POLLIN, 0};
  uint8_t byte;
  if (poll(&input, 1, 0) != 1 || read(STDIN_FILENO, &byte, 1) != 1) return when + 10 * BYTE_CYCLES;
  (void)chip;
  avr_raise_irq(context, byte);
  return when + BYTE_CYCLES;
}

int main(int count, char **arguments) {
  if (count != 2) return EXIT_FAILURE;
  avr_t *chip = chip_load(arguments[1], false);
  chip->sleep = skip_sleep;
  uint32_t no_console = 0;
  avr_ioctl(chip, AVR_IOCTL_UART_SET_FLAGS('0'), &no_console);
  avr_irq_t *uart = avr_io_getirq(chip, AVR_IOCTL_UART_GETIRQ('0'), 0);
  avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_byte_sent, NULL);
  avr_cycle_timer_register(chip, BYTE_CYCLES, receive_byte, uart + UART_IRQ_INPUT);
  avr_irq_register_notify(avr_io_getirq(chip, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), on_bus, chip);
  for (;;) chip_step(chip);
}
