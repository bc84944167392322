# Rows of tables: taking, binding, numbering and summing them, without data frames' row names.

# list2DF() without its checks, which are most of the cost of a small table.
as_table <- function(columns) {
  rows <- .set_row_names(max(0L, lengths(columns)))
  attributes(columns) <- list(names = names(columns), class = "data.frame", row.names = rows)
  columns
}

take_rows <- function(table, rows) as_table(lapply(table, `[`, rows))

bind_rows <- function(tables) {
  columns <- names(tables[[1]])
  names(columns) <- columns
  list2DF(lapply(columns, function(x) unlist(lapply(tables, .subset2, x), use.names = FALSE)))
}

# Numbers the distinct rows 1, 2, 3... in the order first seen. NA equals NA.
row_ids <- function(columns) {
  codes <- lapply(columns, function(x) if (is.integer(x) || is.logical(x)) x else match(x, x))
  if (length(codes) == 1) codes <- rep(codes, 2)
  Reduce(function(a, b) .Call(C_pair_ids, a, b), codes)
}

# The first row with each of the ids that row_ids() gave.
first_rows <- function(id) {
  first <- integer(max(id, 0L))
  first[rev(id)] <- rev(seq_along(id))
  first
}

# Sums each of `columns` by `group`, which runs from 1 to `groups`. Group 0 is left out.
group_sums <- function(columns, group, groups) {
  lapply(columns, function(x) .Call(C_group_sums, x, group, groups))
}

# The distinct `rows` of a table by its `key` columns, with the `sum` columns added up, and the `id`
# that each old row has among them.
merge_rows <- function(table, key = names(table), sum = character()) {
  id <- row_ids(table[key])
  rows <- take_rows(table, first_rows(id))
  rows[sum] <- group_sums(table[sum], id, nrow(rows))
  list(rows = rows, id = id)
}

# `values[rows]`, where row 0 gives `none`.
value_at <- function(values, rows, none = NA) c(none, values)[rows + 1L]

split_rows <- function(values, row, rows) {
  split(values, structure(row, levels = as.character(seq_len(rows)), class = "factor"))
}

# The largest `value` in each group from 1 to `groups`, or 0.
group_max <- function(value, group, groups) {
  largest <- numeric(groups)
  rising <- order(value)
  largest[group[rising]] <- value[rising]
  largest
}
