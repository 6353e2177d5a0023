// Each value is a file in the working folder.
#pragma once
#include <fstream>

class Preferences {
  std::string space;

public:
  bool begin(const char *name) {
    space = name;
    return true;
  }
  size_t getBytes(const char *key, void *data, size_t capacity) {
    return std::ifstream(space + "." + key).read(static_cast<char *>(data), capacity).gcount();
  }
  size_t putBytes(const char *key, const void *data, size_t size) {
    return std::ofstream(space + "." + key).write(static_cast<const char *>(data), size) ? size : 0;
  }
};
