# The call graph, for Graphviz.

dot_nodes_max <- 80L
dot_label_chars <- 50L
# Graphviz refuses a quoted string of over 16 kB, but joins shorter ones.
dot_piece_chars <- 2000L

dot_lines <- function(view, weight) {
  ranked <- rank_graph(view, weight, dot_nodes_max)
  graph <- select_graph(ranked, weight)
  nodes <- graph$nodes
  edges <- graph$edges
  name <- valid_text(nodes$name)
  cut <- ifelse(nchar(name) > dot_label_chars, "...", "")
  labels <- paste0(substr(name, 1, dot_label_chars), cut, "\n", node_share_text(nodes))
  c(
    "digraph profile {",
    sprintf("  label=\"%s\"; labelloc=t; fontname=Helvetica", weight_heading(view, weight)),
    "  node [shape=box, style=\"filled,rounded\", color=gray40, fontname=Helvetica]",
    "  edge [color=gray40, fontname=Helvetica, fontsize=10]",
    sprintf(
      "  n%d [label=%s, tooltip=%s, fillcolor=\"%s\", fontsize=%.0f]", seq_len(nrow(nodes)),
      dot_strings(labels), dot_strings(nodes$name), nodes$colour, 11 + 16 * sqrt(nodes$self)
    ),
    sprintf(
      "  n%d -> n%d [label=\" %s\", penwidth=%.1f, weight=%.0f, style=%s]", edges$from, edges$to,
      percent_text(edges$share), 0.7 + 5 * edges$share, 1 + 99 * edges$share,
      ifelse(edges$indirect, "dashed", "solid")
    ),
    "}"
  )
}

dot_strings <- function(text) {
  vapply(valid_text(text), USE.NAMES = FALSE, FUN.VALUE = "", function(one) {
    starts <- seq(1L, max(nchar(one), 1L), dot_piece_chars)
    pieces <- substring(one, starts, starts + dot_piece_chars - 1L)
    pieces <- gsub("([\"\\\\])", "\\\\\\1", gsub("&", "&amp;", pieces, fixed = TRUE))
    pieces <- escape_text(gsub("\n", "\\n", pieces, fixed = TRUE), "(?!)")
    paste0("\"", pieces, "\"", collapse = " + ")
  })
}
