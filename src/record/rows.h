// What a recording's tables hold. A field named after a table is a row number in it; a text_id is
// the row where a C string starts in the table of text. Addresses are those of the recorded
// process.
#ifndef NPROF_RECORD_ROWS_H
#define NPROF_RECORD_ROWS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t text_id;
// True unless 0. In a damaged file it may be any byte, which a bool may not.
typedef uint8_t flag;

// ---- Native code

typedef enum {
  MODULE_OTHER,
  MODULE_RUNTIME, // the C and C++ runtimes
  MODULE_OPENMP,
  MODULE_TBB,
  MODULE_BLAS,
  MODULE_R, // R and the program that hosts it
  MODULE_NPROF
} module_role;

// The head holds the ELF headers and the build id.
enum { MODULE_MAX_SEGMENTS = 12, MODULE_HEAD_BYTES = 1024 };

typedef struct {
  uint64_t address, file_offset, bytes; // the address is before the bias
  uint32_t flags;
} module_segment;

typedef struct {
  text_id path;
  module_role role;
  uintptr_t bias, start, end;
  uintptr_t unwind_index; // .eh_frame_hdr, or 0
  uint64_t head_hash;     // of its first bytes in memory
  uint64_t identity;      // of the file behind `image`
  uint64_t inode;
  int64_t modified_s;
  module_segment segments[MODULE_MAX_SEGMENTS];
  uint32_t segment_count;
  flag live;       // no other module has taken its addresses
  flag changeable; // outside the system's directories
  flag image_tried;
  flag image_is_file; // a mapping of the file, not a copy
  _Atomic flag sampled;
  const unsigned char *image; // its contents, by file offset; only the recorded process has them
  uint64_t image_bytes;
} module_row;

// How to get from a frame to its caller's. The frame's base is the caller's stack pointer.
typedef enum {
  RULE_NONE,      // no way is known
  RULE_ROOT,      // there is no caller
  RULE_PLAIN,     // base = register + base_offset
  RULE_GUESS,     // the same, but read off the prologue: true only if the walk reaches the root
  RULE_REALIGNED, // base is loaded from register + base_offset; the caller's fp, from fp
  RULE_SIGNAL,    // the caller's registers are in a signal context
  RULE_FALSE      // the address was taken for a return address, and is not one
} rule_kind;

// One address in the code, with its rule.
typedef struct {
  uint64_t key; // the address times two, plus one for a return address
  int32_t base_offset;
  int32_t return_offset;   // from the base; 0 if it is in the link register
  int32_t fp_offset;       // from the base; 0 if the frame pointer is unchanged
  uint32_t function_start; // from the module's bias; 0 if unknown
  uint16_t module;
  uint8_t kind, base_register;
  flag spins; // a spin-wait hint stands close by
} place_row;

// Set in the key once another module has taken the address.
#define PLACE_RETIRED (UINT64_C(1) << 63)

static inline bool place_is_return(const place_row *place) {
  return place->key & 1;
}

// The instruction's address; for a return address, the last byte of the call.
static inline uintptr_t place_address(const place_row *place) {
  return ((place->key & ~PLACE_RETIRED) >> 1) - place_is_return(place);
}

// ---- R code

typedef struct {
  uint32_t rfile, line, column;
} rposition;

typedef struct {
  struct {
    uintptr_t srcfile, filename, lines;
  } key;
  text_id name, directory, text;
} rfile_row;

// A function as it was called. The addresses are only ever compared: the objects may be gone.
typedef struct {
  struct {
    uintptr_t body, formals, srcref, signature, called_name;
  } key;
  uintptr_t environment;
  uint64_t shape; // a hash of its code
  text_id package;
  text_id called;     // the name in the call
  text_id bound;      // its name in the local scope that defined it, or its S4 method name
  text_id parameters; // for a function that has no name
  text_id definer;    // likewise: the function in which it was made
  rposition first, last;
  flag called_as_argument; // `called` is the name of a parameter, such as FUN
  flag is_eval, is_namespace_member;
} rfunction_row;

typedef struct {
  struct {
    uint32_t rfunction; // 0 for the profiled expression itself
    rposition at;       // what is being evaluated, which may be a promise written elsewhere
  } key;
} rsite_row;

// ---- Regions

typedef struct {
  uint64_t key; // a hash of the name
  text_id name;
  uint64_t entries;
} region_row;

typedef struct {
  struct {
    uint32_t region, place; // the place is 0 for a region of R code
  } key;
  flag left_open; // it has missed its end call at least once
} opening_row;

// ---- Stacks

// A frame of a stack: its kind, and a row number in the table for that kind.
typedef uint32_t frame_word;
typedef enum { WORD_PLACE, WORD_RSITE, WORD_OPENING, WORD_PRIMITIVE, WORD_MARKER } word_kind;
enum { MARKER_TRUNCATED, MARKER_WAIT, MARKER_UNSAMPLED };
enum { WORD_KIND_SHIFT = 28 };

// The row of a WORD_PRIMITIVE is the text of its name.
static inline frame_word word_make(word_kind kind, uint32_t row) {
  return (uint32_t)kind << WORD_KIND_SHIFT | row;
}

static inline word_kind word_kind_of(frame_word word) {
  return (word_kind)(word >> WORD_KIND_SHIFT);
}

static inline uint32_t word_row(frame_word word) {
  return word & ((1U << WORD_KIND_SHIFT) - 1);
}

typedef struct {
  struct {
    uint32_t parent;
    frame_word word;
  } key;
} node_row;

typedef struct {
  uint64_t samples;
  uint64_t cpu_ns;    // what the samples stand for
  uint64_t system_ns; // kernel time seen at ticks, which the fine timer misses
  uint64_t wait_ns;
} weights;

typedef struct {
  uint64_t alloc_bytes, held_bytes;
  uint64_t peak_bytes, peak_number; // what it held at that peak; see run_peak_bytes()
} heap_use;

typedef struct {
  struct {
    uint32_t thread, node;
    uint32_t anchor; // the main thread's node under which this thread was working
  } key;
  weights weight;
  heap_use heap;
} stack_row;

typedef struct {
  int64_t time_ns; // since the start
  uint32_t stack;
  float duration_s;
} moment_row;

typedef struct {
  int32_t tid;
  char name[16];
  _Atomic uint64_t cpu_ns; // used during the profile, as far as is known
  uint64_t unarmed_ns;     // of which before it had timers
  int64_t ticked_ns;       // what the kernel's ticks charged to it, if `final`
  _Atomic flag fine;
  flag final; // cpu_ns was read at the stop
  // The collector's own.
  flag anchor_is_birth, has_been_placed;
  uint32_t anchor, open_moments[2];
} thread_row;

// ---- The run

typedef enum {
  LOSS_DROPPED,     // the ring was full
  LOSS_SKIPPED,     // samples cost too much for the interval
  LOSS_DEEP,        // a stack was past the depth limit
  LOSS_UNARMED,     // a thread could not be given a timer
  LOSS_NO_PROC,     // /proc could not be read
  LOSS_SIGNAL,      // another library took every signal
  LOSS_REGIONS,     // regions were nested past the limit
  LOSS_SMALL_STACK, // a thread had no room for a signal
  // Of memory: too many blocks to follow, a lost record, and a library that could not be changed.
  LOSS_HEAP_BLOCKS,
  LOSS_HEAP_STALLED,
  LOSS_HEAP_REFUSED,
  LOSS_COUNT
} loss_kind;

typedef struct {
  int32_t pid;
  uint32_t main_thread;
  int64_t started_ns, started_epoch_ns; // CLOCK_MONOTONIC and CLOCK_REALTIME
  int64_t interval_ns, tick_ns;
  int64_t elapsed_ns, cpu_ns; // so far, the collector's own time left out
  _Atomic int64_t current_ns; // the tables hold every sample from before this, on CLOCK_MONOTONIC
  uint64_t peak_count;        // how often the memory held has reached a new height
  flag stopped;
  _Atomic uint64_t losses[LOSS_COUNT];
} run_row;

// What a stack held at the latest peak. If it has not changed since, it holds that still.
static inline uint64_t run_peak_bytes(const run_row *run, const heap_use *use) {
  return use->peak_number < run->peak_count ? use->held_bytes : use->peak_bytes;
}

// The CPU time between two of a thread's samples.
static inline int64_t run_period_ns(const run_row *run, bool fine) {
  // The fine timer runs a little slow. In step with the tick, either one could fire every time just
  // as the kernel delivers the other's signal.
  enum { DETUNING = 131 };
  if (fine)
    return run->interval_ns + run->interval_ns / DETUNING;
  return run->interval_ns > run->tick_ns ? run->interval_ns : run->tick_ns;
}

#endif
