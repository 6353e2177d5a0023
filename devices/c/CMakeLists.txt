# add_subdirectory(path/to/devices/c whittle), then target_link_libraries(firmware PRIVATE whittle::whittle).
cmake_minimum_required(VERSION 3.13)
project(whittle VERSION 0.1.0 LANGUAGES C)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(whittle STATIC ${sources})
add_library(whittle::whittle ALIAS whittle)
target_include_directories(whittle PUBLIC src)
set_target_properties(whittle PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  # With no fused multiply and add every chip computes the same bits, and with sections a linker can drop what is unused.
  target_compile_options(whittle PRIVATE -ffp-contract=off -ffunction-sections -fdata-sections)
  target_link_libraries(whittle PUBLIC m)
endif()

# These size structures, so whatever links the library must see the same values.
option(WHITTLE_MIXTURES "Run mixtures of dissimilarities too" OFF)
target_compile_definitions(whittle PUBLIC WHITTLE_MIXTURES=$<BOOL:${WHITTLE_MIXTURES}>)
option(WHITTLE_REJECT "Run models that answer unknown too" OFF)
target_compile_definitions(whittle PUBLIC WHITTLE_REJECT=$<BOOL:${WHITTLE_REJECT}>)
option(WHITTLE_EVENTS "Run models that detect events too" OFF)
target_compile_definitions(whittle PUBLIC WHITTLE_EVENTS=$<BOOL:${WHITTLE_EVENTS}>)
option(WHITTLE_STATES "Run models of steady states too" OFF)
target_compile_definitions(whittle PUBLIC WHITTLE_STATES=$<BOOL:${WHITTLE_STATES}>)
option(WHITTLE_INTEGER "Compute features from int16 counts, in fixed point" OFF)
target_compile_definitions(whittle PUBLIC WHITTLE_INTEGER=$<BOOL:${WHITTLE_INTEGER}>)
foreach(limit WHITTLE_FEATURES_MAX WHITTLE_CHANNELS_MAX WHITTLE_RANK_MAX WHITTLE_COMPONENTS_MAX WHITTLE_PART_MAX
              WHITTLE_WRITE_BYTES WHITTLE_SMOOTHING WHITTLE_FORMAT_MAX WHITTLE_EVENT_CLASSES_MAX
              WHITTLE_UNSENT_MAX WHITTLE_SPREAD)
  if(DEFINED ${limit})
    target_compile_definitions(whittle PUBLIC ${limit}=${${limit}})
  endif()
endforeach()
