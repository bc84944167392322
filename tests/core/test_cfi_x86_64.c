// Rules from hand-made unwind data, sound and damaged. Damage may cost a rule, and nothing more.
#include "check.h"
#include "unwind/cfi.h"

#include <elf.h>
#include <string.h>

enum { BIAS = 1 << 20, CIE_AT = 32, FDE_AT = 96, CODE_AT = 512, CODE_BYTES = 64 };

typedef struct {
  const char *at;
  size_t count;
} bytes;
#define BYTES(literal) ((bytes){literal, sizeof(literal) - 1})

// The version, the augmentation, the two alignments and the column of the return address.
#define USUAL_CIE BYTES("\1zR\0\1\x78\x10")

static unsigned char image[1024];

static void put_words(size_t at, const int32_t *words, size_t count) {
  memcpy(image + at, words, count * sizeof *words);
}

// One function, which starts with its return address on top of the stack.
static place_row describe(bytes cie, bytes program) {
  bytes rest = BYTES("\1\x1b\x0c\7\x08\x90\1");
  memset(image, 0, sizeof image);
  put_words(0, (int32_t[]){0x3b031b01, CIE_AT - 4, 1, CODE_AT, FDE_AT}, 5);
  put_words(CIE_AT, (int32_t[]){FDE_AT - CIE_AT - 4, 0}, 2);
  memcpy(mempcpy(image + CIE_AT + 8, cie.at, cie.count), rest.at, rest.count);
  put_words(FDE_AT, (int32_t[]){124, FDE_AT + 4 - CIE_AT, CODE_AT - FDE_AT - 8, CODE_BYTES}, 4);
  memcpy(image + FDE_AT + 17, program.at, program.count);
  module_row module = {.bias = BIAS,
                       .start = BIAS,
                       .end = BIAS + sizeof image,
                       .unwind_index = BIAS,
                       .segments = {{0, 0, sizeof image, PF_R | PF_X}},
                       .segment_count = 1,
                       .image = image,
                       .image_bytes = sizeof image};
  place_row place = {0};
  CHECK(cfi_init());
  cfi_describe(&module, BIAS + CODE_AT + 8, &place);
  return place;
}

TEST(sound_data_gives_its_rule) {
  place_row place = describe(USUAL_CIE, BYTES("\x41\x0e\x10\x86\2")); // push %rbp
  CHECK(place.kind == RULE_PLAIN && place.function_start == CODE_AT);
  CHECK(place.base_register == 7 && place.base_offset == 16);
  CHECK(place.return_offset == -8 && place.fp_offset == -16);
  CHECK_EQUAL(describe(BYTES("\3zR\0\1\x78\x10"), BYTES("")).kind, RULE_PLAIN);
  CHECK_EQUAL(describe(USUAL_CIE, BYTES("\7\x10")).kind, RULE_ROOT);
}

TEST(an_endless_expression_gives_no_rule) {
  CHECK_EQUAL(describe(USUAL_CIE, BYTES("\x0f\3\x2f\xfd\xff")).kind, RULE_NONE);
}

TEST(an_endless_program_that_keeps_saving_its_state_gives_no_rule) {
  bytes program = BYTES("\x0a\x0f\xf4\xff\xff\xff\xff\xff\xff\xff\xff\1");
  CHECK_EQUAL(describe(USUAL_CIE, program).kind, RULE_NONE);
}

TEST(a_return_column_that_is_no_register_gives_no_rule) {
  CHECK_EQUAL(describe(BYTES("\1zR\0\1\x78\xff"), BYTES("")).kind, RULE_NONE);
  CHECK_EQUAL(describe(BYTES("\3zR\0\1\x78\xff\xff\xff\xff\x7f"), BYTES("")).kind, RULE_NONE);
}

TEST(a_value_kept_in_a_register_that_does_not_exist_gives_no_rule) {
  CHECK_EQUAL(describe(USUAL_CIE, BYTES("\x09\x10\xff\xff\xff\xff\x7f")).kind, RULE_NONE);
  CHECK_EQUAL(describe(USUAL_CIE, BYTES("\x0f\7\x92\xff\xff\xff\xff\7\0")).kind, RULE_NONE);
}

TEST(a_division_that_overflows_gives_no_rule) {
  bytes program = BYTES("\x0f\x0c\x0e\0\0\0\0\0\0\0\x80\x09\xff\x1b");
  CHECK_EQUAL(describe(USUAL_CIE, program).kind, RULE_NONE);
}
