#include "whittle_reader.h"

#include "whittle_float.h"

// OTHER is a value that can only be skipped: a boolean, a float, or an integer outside uint32.
typedef enum { INVALID, UNSIGNED, SIGNED, TEXT, BIN, ARRAY, MAP, OTHER } type_t;

// The start of a value. `number` is an integer's value, or the length of a text, a bin, an array or a map.
typedef struct {
  type_t type;
  uint32_t number;
} head_t;

#define NIL 0xc0
#define VARINT_BYTES_MAX 4

// What each marker from 0xc0 to 0xdf starts, and how many bytes of a big-endian number follow it.
static const struct {
  uint8_t type;
  uint8_t width;
} MARKERS[32] = {
    {OTHER, 0},    {INVALID, 0},  {OTHER, 0},    {OTHER, 0},    // nil, unused, false, true
    {BIN, 1},      {BIN, 2},      {BIN, 4},      {INVALID, 0},  // bin, extension
    {INVALID, 0},  {INVALID, 0},  {OTHER, 4},    {OTHER, 8},    // extension, float
    {UNSIGNED, 1}, {UNSIGNED, 2}, {UNSIGNED, 4}, {UNSIGNED, 8}, // uint
    {SIGNED, 1},   {SIGNED, 2},   {SIGNED, 4},   {SIGNED, 8},   // int
    {INVALID, 0},  {INVALID, 0},  {INVALID, 0},  {INVALID, 0},  // extension
    {INVALID, 0},  {TEXT, 1},     {TEXT, 2},     {TEXT, 4},     // extension, str
    {ARRAY, 2},    {ARRAY, 4},    {MAP, 2},      {MAP, 4},      // array, map
};

whittle_reader_t whittle_reader(const uint8_t *data, size_t size) {
  return (whittle_reader_t){data, size, WHITTLE_OK, 1};
}

bool whittle_read_require(whittle_reader_t *reader, bool condition, whittle_status_t failure) {
  if (!condition && reader->status == WHITTLE_OK) reader->status = failure;
  return reader->status == WHITTLE_OK;
}

bool whittle_read_expect(whittle_reader_t *reader, bool condition) {
  return whittle_read_require(reader, condition, WHITTLE_ERROR_FORMAT);
}

// The only place where a reader moves. Gives no bytes on failure.
static whittle_bytes_t take(whittle_reader_t *reader, uint32_t size) {
  whittle_bytes_t taken = {reader->at, 0};
  if (whittle_read_expect(reader, size <= reader->left)) {
    taken.size = (size_t)size;
    reader->at += taken.size;
    reader->left -= taken.size;
  }
  return taken;
}

static head_t read_head(whittle_reader_t *reader) {
  const whittle_bytes_t first = take(reader, 1);
  if (first.size == 0) return (head_t){INVALID, 0};
  const uint8_t marker = first.data[0];
  if (marker < 0x80) return (head_t){UNSIGNED, marker};
  if (marker < 0x90) return (head_t){MAP, marker & 0x0fu};
  if (marker < 0xa0) return (head_t){ARRAY, marker & 0x0fu};
  if (marker < 0xc0) return (head_t){TEXT, marker & 0x1fu};
  if (marker >= 0xe0) return (head_t){OTHER, 0};

  head_t head = {(type_t)MARKERS[marker - NIL].type, 0};
  const whittle_bytes_t digits = take(reader, MARKERS[marker - NIL].width);
  for (size_t at = 0; at < digits.size; at++) {
    if (head.type == SIGNED) head.type = digits.data[0] < 0x80 ? UNSIGNED : OTHER;
    if (head.number > UINT32_MAX >> 8) head.type = OTHER;
    head.number = head.number << 8 | digits.data[at];
  }
  return head;
}

static uint32_t read_length(whittle_reader_t *reader, type_t type) {
  const head_t head = read_head(reader);
  return whittle_read_expect(reader, head.type == type && head.number <= reader->left) ? head.number : 0;
}

uint32_t whittle_read_integer(whittle_reader_t *reader, uint32_t min, uint32_t max) {
  const head_t head = read_head(reader);
  return whittle_read_expect(reader, head.type == UNSIGNED && head.number >= min && head.number <= max) ? head.number
                                                                                                        : min;
}

uint32_t whittle_read_array(whittle_reader_t *reader) {
  return read_length(reader, ARRAY);
}

uint32_t whittle_read_map(whittle_reader_t *reader) {
  return read_length(reader, MAP);
}

uint32_t whittle_read_fields(whittle_reader_t *reader, uint32_t known) {
  const uint32_t count = whittle_read_array(reader);
  return whittle_read_expect(reader, count >= known) ? count - known : 0;
}

whittle_bytes_t whittle_read_text(whittle_reader_t *reader) {
  return take(reader, read_length(reader, TEXT));
}

whittle_bytes_t whittle_read_bin(whittle_reader_t *reader) {
  return take(reader, read_length(reader, BIN));
}

const uint8_t *whittle_read_table(whittle_reader_t *reader, uint32_t size) {
  const whittle_bytes_t table = whittle_read_bin(reader);
  whittle_read_expect(reader, table.size == size);
  return table.data;
}

whittle_bytes_t whittle_read_indexes(whittle_reader_t *reader, size_t bound) {
  const whittle_bytes_t indexes = whittle_read_bin(reader);
  for (size_t at = 0; at < indexes.size; at++) whittle_read_expect(reader, indexes.data[at] < bound);
  return indexes;
}

whittle_bytes_t whittle_read_floats(whittle_reader_t *reader) {
  const whittle_bytes_t table = whittle_read_bin(reader);
  for (size_t at = 0; at < table.size / sizeof(float); at++) {
    whittle_read_expect(reader, whittle_float_size(whittle_float_at(table.data, at)) < WHITTLE_FLOAT_INFINITY);
  }
  return table;
}

whittle_bytes_t whittle_read_varints(whittle_reader_t *reader) {
  const whittle_bytes_t table = whittle_read_bin(reader);
  size_t count = 0;
  size_t unfinished = 0;
  for (size_t at = 0; at < table.size && unfinished < VARINT_BYTES_MAX; at++) {
    unfinished = table.data[at] < 0x80 ? 0 : unfinished + 1;
    count += unfinished == 0;
  }
  return (whittle_bytes_t){table.data, whittle_read_expect(reader, unfinished == 0) ? count : 0};
}

bool whittle_read_nil(whittle_reader_t *reader) {
  return reader->left > 0 && reader->at[0] == NIL && take(reader, 1).size == 1;
}

void whittle_read_skip(whittle_reader_t *reader, uint32_t count) {
  // Every value takes a byte at least, which bounds both the loop and the sum.
  for (uint64_t pending = count; pending > 0 && whittle_read_expect(reader, pending <= reader->left); pending--) {
    const head_t head = read_head(reader);
    whittle_read_expect(reader, head.type != INVALID);
    if (head.type == TEXT || head.type == BIN) take(reader, head.number);
    if (head.type == ARRAY) pending += head.number;
    if (head.type == MAP) pending += 2 * (uint64_t)head.number;
  }
}
