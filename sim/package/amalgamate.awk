# Joins C files into one: awk -v part=header|source -f amalgamate.awk [C FILES]
#
# A guarded header that is included unconditionally is written once, ahead of the C files. Any other
# is written where it is included, and counts as part of that C file. A file's macros end with it,
# and a private name that an earlier file has taken gets the file's name as a suffix.

BEGIN {
  print "/* warpbank, joined by `make amalgamation`: do not edit. MIT licence."
  while ((getline line < "LICENSE") > 0) print " *" (line == "" ? "" : " " line)
  print " */"
  if (part == "source") print "#include \"warpbank.h\""
  share("include/warpbank.h")
  share("include/warpbank_assert.h")
  for (i = 1; i < ARGC; i++) share_headers_of(ARGV[i])
  for (i = 1; i <= header_count; i++) scan(headers[i]) # takes the external names first
  for (i = 1; i <= header_count; i++) name_unit(headers[i])
  for (i = 1; i <= header_count; i++) write_unit(headers[i])
  for (i = 1; i < ARGC; i++) write_unit(ARGV[i])
  exit
}

function load(path,    line) {
  if (path in line_count) return line_count[path]
  line_count[path] = 0
  while ((getline line < path) > 0) lines[path, ++line_count[path]] = line
  close(path)
  return line_count[path]
}

# The file that a line of `path` includes with quotes, or "".
function included(path, line,    quoted) {
  if (line !~ /^#include "/) return ""
  split(line, quoted, "\"")
  sub(/[^\/]*$/, "", path)
  if (load(path quoted[2])) return path quoted[2]
  if (load("lib/" quoted[2])) return "lib/" quoted[2]
  if (load("include/" quoted[2])) return "include/" quoted[2]
  print "amalgamate.awk: cannot find " quoted[2] | "cat >&2"
  exit 1
}

function is_guarded(path,    i) {
  for (i = 1; i <= load(path); i++)
    if (lines[path, i] ~ /^#/) return lines[path, i] ~ /^#ifndef .*_H$/
  return 0
}

function share_headers_of(path,    i, depth, header) {
  depth = -is_guarded(path)
  for (i = 1; i <= load(path); i++) {
    depth += (lines[path, i] ~ /^#if/) - (lines[path, i] ~ /^#endif/)
    header = included(path, lines[path, i])
    if (header != "" && !depth && is_guarded(header)) share(header)
  }
}

function share(path) {
  if (path in shared) return
  shared[path]
  share_headers_of(path)
  headers[++header_count] = path
}

function name_unit(path) {
  scan(path)
  split("", spelling)
  split("", visited)
  inherit_names(path)
  claim_names(path)
}

function write_unit(path,    i) {
  name_unit(path)
  if (part == "source" && path ~ /^include\//) return
  printf "\n/* ---- %s ---- */\n", path
  for (i = 1; i <= count; i++) printf "%s%s", before[i], spell(i)
  printf "%s", skipped
  if (!(path in shared)) for (i = 1; i <= macro_count; i++) print "#undef " macros[i]
}

# A struct whose definition is out of sight is the one that a later header defines.
function spell(i) {
  if (is_member[i]) return token[i]
  if (token[i] in spelling) return spelling[token[i]]
  return token[i - 1] == "struct" && (token[i] in in_header) ? in_header[token[i]] : token[i]
}

function scan(path) {
  count = macro_count = 0
  skipped = ""
  split("", private)
  read_tokens(path)
  find_private_names()
}

# A file spells the names of the headers that it includes as they do.
function inherit_names(path,    i, header, names) {
  visited[path]
  for (i = split(names_of[path], names, " "); i; i--) spelling[names[i]] = spelt[path, names[i]]
  for (i = 1; i <= load(path); i++) {
    header = included(path, lines[path, i])
    if (header != "" && !(header in visited)) inherit_names(header)
  }
}

function claim_names(path,    suffix, name) {
  suffix = path
  gsub(/^lib|\.[ch]$/, "", suffix)
  gsub(/[^A-Za-z0-9]/, "_", suffix)
  for (name in private) {
    if (name in spelling) continue
    spelt[path, name] = spelling[name] = name ((name in taken) ? suffix : "")
    names_of[path] = names_of[path] " " name
    taken[name]
    if (path in shared) in_header[name] = spelling[name]
  }
}

# Fills token[], with the space and comments ahead of each in before[].
function read_tokens(path,    i, line, header, continued) {
  for (i = 1; i <= load(path); i++) {
    line = lines[path, i]
    header = included(path, line)
    if (header != "") {
      if (!(header in shared)) read_tokens(header)
      continue
    }
    if (!continued) directive = !in_comment && line ~ /^ *#/
    continued = line ~ /\\$/
    if (line ~ /^#(include|pragma)/) skipped = skipped line
    else split_line(line)
    skipped = skipped "\n"
  }
}

function split_line(line,    size, is_space) {
  while (line != "") {
    is_space = 1
    if (in_comment) {
      in_comment = !match(line, /\*\//)
      size = in_comment ? length(line) : RSTART + 1
    } else if (match(line, /^( +|\\$|\/\/.*|\/\*)/)) {
      size = RLENGTH
      in_comment = substr(line, 1, 2) == "/*"
    } else {
      is_space = 0
      size = match(line, /^([A-Za-z0-9_]+|->|\.\.\.|"([^"\\]|\\.)*"|'([^'\\]|\\.)*')/) ? RLENGTH : 1
    }
    if (is_space) skipped = skipped substr(line, 1, size)
    else add_token(substr(line, 1, size))
    line = substr(line, size + 1)
  }
}

function add_token(text) {
  token[++count] = text
  before[count] = skipped
  in_directive[count] = directive
  is_member[count] = token[count - 1] == "." || token[count - 1] == "->" ||
    (token[count - 4] == "offsetof" && token[count - 1] == ",")
  skipped = ""
  if (token[count - 1] != "define" || token[count - 2] != "#") return
  macros[++macro_count] = text
  is_macro[text] = units + 1
}

# What the bracket at token i opens.
function scope_at(i,    word) {
  if (token[i] != "{") return token[i]
  word = token[i - 1] ~ /^(struct|union|enum)$/ ? token[i - 1] : token[i - 2]
  if (word == "enum") return "enum"
  return word == "struct" || word == "union" ? "struct" : "block"
}

# Whether token i is the name in a declarator, directly inside `level`.
function declared_at(i, level) {
  if (token[i - 1] == "*" && token[i - 2] == "(") return level == depth - 1
  if (token[i + 1] == "(") return level == depth && token[i + 2] != "*"
  return level == depth && token[i + 1] ~ /^([[;,=:]|__attribute__)$/
}

function find_private_names(    i, text, blocks, in_initializer, is_private) {
  depth = 0
  units++
  for (i = 1; i <= count; i++) {
    text = token[i]
    if (in_directive[i]) continue
    if (text ~ /^[[({]$/) blocks += (scope[++depth] = scope_at(i)) == "block"
    else if (text ~ /^[])}]$/) blocks -= scope[depth--] == "block"
    else if (!depth && text ~ /^[=,;]$/) in_initializer = text == "="
    else if (text == "static" || text == "typedef") is_private = is_private || !depth
    else if (text !~ /^[A-Za-z]/ || is_macro[text] == units) continue
    else if (scope[depth] == "struct" && declared_at(i, depth)) is_member[i] = token[i + 1] != "("
    else if (scope[depth - 1] == "struct" && token[i - 1] token[i + 1] token[i + 2] == "*)(")
      is_member[i] = 1
    else if (blocks) continue
    else if (scope[depth] == "enum" && token[i - 1] ~ /^[{,]$/) private[text]
    else if (token[i + 1] == "{" && token[i - 1] ~ /^(struct|union|enum)$/) private[text]
    else if (in_initializer || !declared_at(i, 0) || text ~ /^WB_/) continue
    else if (is_private || text !~ /^wb_/) private[text]
    else if (token[i - 1] != "struct") taken[text]
    if (!depth && (text == ";" || (text == "}" && scope[1] == "block"))) is_private = 0
  }
}
