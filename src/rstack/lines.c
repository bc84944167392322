// Reads source references, and keeps the name and text of each file. Safe in the handler.
#include "rstack/lines.h"

#include "record/cold.h"
#include "record/recording.h"
#include "rstack/objects.h"

enum { MAX_FILE_LINES = 100000 };

static robject ignored_file;

void lines_ignore_file_of(robject closure) {
  robject srcref = object_attribute(false, closure, layout.symbol.srcref);
  ignored_file = object_attribute(false, srcref, layout.symbol.srcfile);
}

robject lines_constant_at(bool peek, const lines_cursor *cursor, robject table_class) {
  enum { MAX_TABLES = 3 }; // they end the pool of constants
  if (cursor->srcref != layout.in_bytecode || object_type(peek, cursor->bytecode) != R_BYTECODE)
    return 0;
  robject constants = object_field(peek, cursor->bytecode, R_CONSTANTS);
  size_t count = object_length(peek, constants, R_LIST);
  for (size_t back = 1; back <= MAX_TABLES && back <= count; back++) {
    robject table = object_element(peek, constants, R_LIST, count - back);
    size_t length = object_length(peek, table, R_INTEGERS);
    if (!length)
      return 0;
    robject class = object_attribute(peek, table, layout.symbol.class);
    if (object_element(peek, class, R_STRINGS, 0) != table_class)
      continue;
    // Between two calls the pc may belong to other code.
    uintptr_t code = object_data(object_field(peek, cursor->bytecode, R_CODE));
    size_t i = cursor->pc < code ? cursor->pc : (cursor->pc - code) / sizeof(void *);
    return i < length ? object_element(peek, constants, R_LIST, object_integer(peek, table, i)) : 0;
  }
  return 0;
}

typedef struct {
  bool peek;
  rfile_row file;
  uint32_t id;
} file_request;

static text_id copy_lines(bool peek, robject lines) {
  size_t count = object_length(peek, lines, R_STRINGS);
  text_id begun = recording_text_begin();
  for (size_t i = 0; i < count && count <= MAX_FILE_LINES; i++) {
    object_add_text(peek, object_element(peek, lines, R_STRINGS, i));
    recording_text_add("\n", 1);
  }
  return recording_text_end(begun);
}

static void add_file(void *argument) {
  file_request *r = argument;
  robject directory = object_variable(r->peek, r->file.key.srcfile, layout.symbol.wd);
  r->file.name = object_text(r->peek, r->file.key.filename);
  r->file.directory = object_text(r->peek, object_element(r->peek, directory, R_STRINGS, 0));
  r->file.text = copy_lines(r->peek, r->file.key.lines);
  r->id = table_intern(&recorded.rfiles, &r->file);
}

static uint32_t find_file(bool peek, bool cold, robject srcfile) {
  robject name = object_variable(peek, srcfile, layout.symbol.filename);
  file_request r = {.peek = peek,
                    .file.key = {srcfile, object_element(peek, name, R_STRINGS, 0),
                                 object_variable(peek, srcfile, layout.symbol.lines)}};
  if (!r.file.key.filename || srcfile == ignored_file)
    return 0;
  r.id = TABLE_FIND(recorded.rfiles, rfile_row, &r.file);
  if (!r.id && cold)
    add_file(&r);
  else if (!r.id)
    cold_run(add_file, &r);
  return r.id;
}

rposition lines_of_srcref(bool peek, bool cold, robject srcref, rposition *last) {
  enum { FIRST_LINE, FIRST_BYTE, LAST_LINE, LAST_BYTE, FIELDS };
  if (object_length(peek, srcref, R_INTEGERS) < FIELDS)
    return (rposition){0};
  uint32_t file = find_file(peek, cold, object_attribute(peek, srcref, layout.symbol.srcfile));
  if (!file)
    return (rposition){0};
  if (last)
    *last = (rposition){file, object_integer(peek, srcref, LAST_LINE),
                        object_integer(peek, srcref, LAST_BYTE)};
  return (rposition){file, object_integer(peek, srcref, FIRST_LINE),
                     object_integer(peek, srcref, FIRST_BYTE)};
}

rposition lines_of_cursor(bool peek, const lines_cursor *cursor) {
  robject srcref = cursor->srcref == layout.in_bytecode
                       ? lines_constant_at(peek, cursor, layout.srcrefs_index)
                       : cursor->srcref;
  return lines_of_srcref(peek, false, srcref, NULL);
}
