// Runs a sketch for twenty simulated seconds. Its task runs between two turns of the loop, until it next waits.
#include <ucontext.h>

#include "WiFi.h"

unsigned long simulatedUs;
HardwareSerial Serial;
WiFiClass WiFi;

void setup();
void loop();

static const unsigned long END_US = 20000000;
static ucontext_t loopContext, taskContext;
static void (*task)(void *);
static bool isInTask;
static unsigned long taskWakesUs;

int xTaskCreate(void (*run)(void *), const char *, uint32_t, void *, unsigned, void **) {
  static char stack[1 << 18];
  task = run;
  getcontext(&taskContext);
  taskContext.uc_stack.ss_sp = stack;
  taskContext.uc_stack.ss_size = sizeof stack;
  makecontext(
      &taskContext, [] { task(nullptr); }, 0);
  return pdTRUE;
}

void delay(uint32_t ms) {
  if (isInTask) {
    taskWakesUs = simulatedUs + 1000 * ms;
    swapcontext(&taskContext, &loopContext);
  } else if ((simulatedUs += 1000 * ms) > 2 * END_US) {
    exit(EXIT_FAILURE);
  }
}

int main() {
  setup();
  for (; simulatedUs < END_US; simulatedUs += 700) {
    loop();
    isInTask = task && simulatedUs >= taskWakesUs;
    if (isInTask) swapcontext(&loopContext, &taskContext);
    isInTask = false;
  }
}
