// Chooses the name by which a user would know each R function. Runs on R's main thread.
#include "merge/rnames.h"

#include <stdlib.h>

bool rnames_init(rnames *n, merged *out, const recording *from, robject base_names) {
  *n = (rnames){.out = out, .from = from};
  if (table_end(&from->rfunctions) > 1)
    bindings_init(&n->bindings, base_names);
  n->functions = calloc(table_end(&from->rfunctions), sizeof *n->functions);
  n->files = calloc(table_end(&from->rfiles), sizeof *n->files);
  n->numbers = calloc(table_end(&from->rfunctions), 2 * sizeof *n->numbers);
  return n->functions && n->files && n->numbers;
}

void rnames_free(rnames *n) {
  bindings_free(&n->bindings);
  free(n->functions);
  free(n->files);
  free(n->numbers);
  intern_free(&n->anonymous);
}

static string_id path_of(rnames *n, const rfile_row *file) {
  const char *name = recording_text(n->from, file->name);
  if (!*name)
    return merged_string(n->out, "<console>");
  if (strchr("/~<", *name) || !file->directory)
    return merged_string(n->out, name);
  return merged_format(n->out, "%s/%s", recording_text(n->from, file->directory),
                       strncmp(name, "./", 2) == 0 ? name + 2 : name);
}

// Console input and knitr's chunks share one name, as does a file that was edited and run again.
string_id rnames_file(rnames *n, uint32_t id) {
  if (!id || id >= table_end(&n->from->rfiles))
    return 0;
  if (n->files[id])
    return n->files[id];
  merged *m = n->out;
  const rfile_row *file = TABLE_ROW(n->from->rfiles, rfile_row, id);
  string_id path = path_of(n, file);
  merged_source source = {{path}, merged_string(m, recording_text(n->from, file->text))};
  for (unsigned copy = 2; source.text && !m->failed; copy++) {
    uint32_t row = MERGED_ADD(m, sources, &source);
    if (MERGED_ROW(m, sources, merged_source, row)->text == source.text)
      break;
    source.key.file = merged_format(m, "%s (%u)", merged_text(m, path), copy);
  }
  return n->files[id] = source.key.file;
}

static string_id anonymous_name(rnames *n, const rfunction_row *f, string_id file) {
  merged *m = n->out;
  if (file) {
    const char *path = merged_text(m, file), *slash = strrchr(path, '/');
    return merged_format(m, "function at %s:%u:%u", slash ? slash + 1 : path, f->first.line,
                         f->first.column);
  }
  string_id name = merged_format(m, "function(%s)%s%s", recording_text(n->from, f->parameters),
                                 f->definer ? " in " : "", recording_text(n->from, f->definer));
  // With no source to point at, different code gets a number.
  uint64_t identity[] = {name, f->shape};
  uint32_t *number = &n->numbers[intern_add(&n->anonymous, identity, sizeof identity)];
  if (!*number)
    *number = ++n->numbers[intern_add(&n->anonymous, &name, sizeof name)];
  return *number == 1 ? name : merged_format(m, "%s #%u", merged_text(m, name), *number);
}

static string_id choose_name(rnames *n, const rfunction_row *f, string_id file) {
  merged *m = n->out;
  const char *called = recording_text(n->from, f->called);
  if (f->is_eval)
    return merged_string(m, *called ? called : "eval");
  if (f->bound)
    return merged_string(m, recording_text(n->from, f->bound));
  bindings_name found = bindings_find(&n->bindings, n->from, f);
  if (found.class)
    return merged_format(m, "%s$%s", found.class, found.name);
  if (found.name)
    return merged_string(m, found.name);
  return *called && !f->called_as_argument ? merged_string(m, called) : anonymous_name(n, f, file);
}

uint32_t rnames_function(rnames *n, uint32_t id) {
  const rfunction_row *f = TABLE_CHECKED_ROW(n->from->rfunctions, rfunction_row, id);
  uint32_t *known = &n->functions[f - TABLE_ROW(n->from->rfunctions, rfunction_row, 0)];
  if (*known)
    return *known;
  merged *m = n->out;
  merged_function function = {.key.file = rnames_file(n, f->first.rfile), .line = f->first.line};
  function.key.name = choose_name(n, f, function.key.file);
  function.key.kind = merged_string(m, "R");
  function.key.library = function.package = merged_string(m, recording_text(n->from, f->package));
  return *known = MERGED_ADD(m, functions, &function);
}
