// A simulated MPU-6050, as its register map describes it: as much of it as a driver that reads its queue needs.
#ifndef MPU6050_H
#define MPU6050_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define MPU_ADDRESS 0x68

typedef struct {
  void (*measure)(float *sample); // Six values, in g and rad/s.
  uint8_t registers[128];
  uint8_t pointer;
  bool has_pointer;
  uint8_t queue[1024];
  uint16_t queued;
  uint64_t due_us;
} mpu_t;

static inline void mpu_enqueue(mpu_t *mpu, uint8_t byte) {
  if (mpu->queued == sizeof mpu->queue) memmove(mpu->queue, mpu->queue + 1, --mpu->queued);
  mpu->queue[mpu->queued++] = byte;
}

// Measures what has come due. It needs a clock (PWR_MGMT_1), a filter (CONFIG) and its queue on (USER_CTRL, FIFO_EN).
static inline void mpu_run_until(mpu_t *mpu, uint64_t now_us) {
  const uint8_t *set = mpu->registers;
  for (; mpu->due_us <= now_us; mpu->due_us += 1000u * (1u + set[0x19])) {
    if (set[0x6b] != 1 || set[0x1a] == 0 || !(set[0x6a] & 0x40) || set[0x23] != 0x78) continue;
    float sample[6];
    mpu->measure(sample);
    for (int axis = 0; axis < 6; axis++) {
      const float exact = axis < 3 ? sample[axis] * (float)(16384 >> (set[0x1c] >> 3))
                                   : sample[axis] * 57.29578f * 131 / (float)(1 << (set[0x1b] >> 3));
      const uint16_t count = (uint16_t)(int16_t)(exact > 32767 ? 32767 : exact < -32768 ? -32768 : exact);
      mpu_enqueue(mpu, (uint8_t)(count >> 8));
      mpu_enqueue(mpu, (uint8_t)count);
    }
  }
}

// The first byte that is written after a start names a register.
static inline void mpu_start(mpu_t *mpu) {
  mpu->has_pointer = false;
}

static inline void mpu_write(mpu_t *mpu, uint8_t byte) {
  if (!mpu->has_pointer) mpu->pointer = byte & 0x7f;
  else if (mpu->pointer == 0x6a && byte & 4) mpu->queued = 0;
  else mpu->registers[mpu->pointer] = byte;
  mpu->has_pointer = true;
}

static inline uint8_t mpu_read(mpu_t *mpu) {
  if (mpu->pointer != 0x74) return (uint8_t)(mpu->pointer++ == 0x72 ? mpu->queued >> 8 : mpu->queued);
  const uint8_t oldest = mpu->queue[0];
  if (mpu->queued > 0) memmove(mpu->queue, mpu->queue + 1, --mpu->queued);
  return oldest;
}

#endif
