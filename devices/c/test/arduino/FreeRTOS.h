// Queues, and one task beside the loop.
#pragma once
#include <deque>
#include <stdint.h>
#include <string.h>
#include <string>

enum { pdFALSE, pdTRUE };

struct Queue {
  size_t length, itemBytes;
  std::deque<std::string> items;
};
typedef Queue *QueueHandle_t;

inline QueueHandle_t xQueueCreate(unsigned length, unsigned itemBytes) {
  return new Queue{length, itemBytes, {}};
}

inline int xQueueSend(QueueHandle_t queue, const void *item, uint32_t) {
  if (queue->items.size() == queue->length) return pdFALSE;
  queue->items.emplace_back(static_cast<const char *>(item), queue->itemBytes);
  return pdTRUE;
}

inline int xQueueReceive(QueueHandle_t queue, void *item, uint32_t) {
  if (queue->items.empty()) return pdFALSE;
  memcpy(item, queue->items.front().data(), queue->itemBytes);
  queue->items.pop_front();
  return pdTRUE;
}

int xTaskCreate(void (*run)(void *), const char *name, uint32_t stackBytes, void *argument, unsigned priority,
                void **handle);
