#include "whittle_kinds.h"

#define ROW(name, takes, view, bank) WHITTLE_TAKES_##takes | WHITTLE_VIEW_##view << 3 | (bank) << 5,

const uint8_t whittle_kinds[WHITTLE_FEATURE_KIND_COUNT] = {WHITTLE_FEATURE_KINDS(ROW)};
