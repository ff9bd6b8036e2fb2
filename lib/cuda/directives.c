/* Reading files, and obeying their # lines. */
#include "base/file.h"
#include "cuda/preprocess.h"

#include <stdlib.h>

enum { MOST_MISSING_TEXT = 160, MOST_READ_BYTES = 128 << 20, SCRATCH_TOKENS = 4096 };

typedef struct read_file {
  const wb_file *file;
  bool is_read_once;
} read_file;

static const char predefined[] =
    "#define __CUDACC__ 1\n#define __NVCC__ 1\n#define __cplusplus 201703L\n"
    "#define __CUDACC_VER_MAJOR__ 13\n#define __CUDACC_VER_MINOR__ 0\n#define CUDA_VERSION 13000\n"
    "#define CUDART_VERSION 13000\n#define __FILE__ \"\"\n#define __func__ \"\"\n";

static wb_lexer *current(wb_preprocessor *p) { return &p->files.items[p->files.count - 1].lexer; }

static void enter(wb_preprocessor *p, const wb_file *file) {
  WB_PUSH(p->context, p->files,
          (wb_open_file){wb_lexer_open(&p->unit->spellings, file), p->conditions.count});
}

static wb_token lex(wb_preprocessor *p) {
  wb_token token = wb_lex(current(p));
  wb_count_work(p, 1, &token.position);
  return token;
}

static wb_tokens rest_of_line(wb_preprocessor *p) {
  wb_tokens line = {0};
  while (!wb_line_ends(current(p))) {
    wb_token token = lex(p);
    if (++p->expanded > WB_MAX_EXPANDED_TOKENS)
      wb_fail(p->context, WB_LIMIT, &token.position,
              "a directive has more than the limit of %d tokens", WB_MAX_EXPANDED_TOKENS);
    WB_PUSH(p->scratch, line, token);
  }
  return line;
}

static const char *joined(wb_preprocessor *p, wb_tokens tokens) {
  wb_text text = {.context = p->scratch};
  wb_text_append(&text, "", 0);
  for (uint32_t i = 0; i < tokens.count && text.length < 4096; i++)
    wb_text_printf(&text, "%s%s", i && tokens.items[i].spaced ? " " : "",
                   tokens.items[i].name->text);
  return text.chars;
}

/* The toolkit's and the standard headers, whose names are built in or of no use to a kernel. */
static bool is_standard(const char *name) {
  static const char names[] =
      "assert.h ctype.h errno.h float.h inttypes.h limits.h math.h memory.h stdarg.h stdbool.h "
      "stddef.h stdint.h stdio.h stdlib.h string.h time.h unistd.h sys/time.h sys/types.h cuda.h "
      "cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cuda_bf16.h cuda_fp8.h cuda_pipeline.h "
      "cuda_pipeline_primitives.h cuda_profiler_api.h cuComplex.h mma.h cooperative_groups.h "
      "cooperative_groups/reduce.h device_launch_parameters.h device_functions.h vector_types.h "
      "vector_functions.h math_constants.h math_functions.h driver_types.h builtin_types.h "
      "cublas_v2.h cublas.h";
  return wb_listed(names, name) || (!strchr(name, '.') && !strchr(name, '/'));
}

/* "a/b/../c" as "a/c", so that #pragma once knows a file by any of its paths. */
static const char *tidy_path(wb_context *context, const char *path) {
  char *tidy = wb_copy_string(context, path), *end = tidy + (*path == '/');
  for (const char *at = path + (*path == '/'); *at;) {
    size_t length = strcspn(at, "/");
    char *last = end - (end > tidy);
    while (last > tidy && last[-1] != '/') last--;
    bool goes_up =
        length == 2 && !strncmp(at, "..", 2) && end - last > 1 && strncmp(last, "../", 3) != 0;
    size_t taken = length + (at[length] == '/');
    if (goes_up)
      end = last;
    else if (length > 1 || (length == 1 && *at != '.'))
      end = (char *)memcpy(end, at, taken) + taken;
    at += taken;
  }
  *end = 0;
  return tidy;
}

static read_file *record_of(wb_preprocessor *p, const char *path) {
  const char *key = tidy_path(p->scratch, path);
  read_file *record = wb_names_find(&p->read_files, key, strlen(key));
  if (record) return record;
  record = WB_NEW(p->context, read_file, 1);
  *wb_names_slot(p->context, &p->read_files, wb_copy_string(p->context, key), strlen(key)) = record;
  return record;
}

static read_file *try_path(wb_preprocessor *p, const char *folder, size_t length,
                           const char *name) {
  bool needs_slash = length && folder[length - 1] != '/';
  const char *path =
      wb_format(p->scratch, "%.*s%s%s", (int)length, folder, needs_slash ? "/" : "", name);
  read_file *record = record_of(p, path);
  wb_count_work(p, 64, NULL);
  if (!record->file && (record->file = wb_file_read(p->context, path)))
    wb_count_work(p, record->file->length / (MOST_READ_BYTES / WB_MAX_PREPROCESSOR_WORK), NULL);
  return record->file ? record : NULL;
}

static read_file *find_header(wb_preprocessor *p, const char *name, bool is_quoted) {
  if (name[0] == '/') return try_path(p, "", 0, name);
  const char *from = current(p)->file->name, *slash = strrchr(from, '/');
  read_file *found =
      is_quoted ? try_path(p, from, slash ? (size_t)(slash + 1 - from) : 0, name) : NULL;
  for (size_t i = 0; !found && i < p->source->include_dir_count; i++)
    found = try_path(p, p->source->include_dirs[i], strlen(p->source->include_dirs[i]), name);
  return found;
}

/* The name between the quotes or angle brackets. */
static const char *header_name(wb_preprocessor *p, wb_tokens tokens, bool *is_quoted,
                               const wb_position *at) {
  if (tokens.count && tokens.items[0].kind == WB_TOKEN_NAME) tokens = wb_expand_all(p, tokens);
  const char *text = joined(p, tokens);
  *is_quoted = text[0] == '"';
  const char *end = *is_quoted || text[0] == '<' ? strchr(text + 1, *is_quoted ? '"' : '>') : NULL;
  if (!end) wb_fail(p->context, WB_BAD_INPUT, at, "expected a header's name in \"\" or <>");
  char *name = wb_copy_text(p->scratch, text + 1, (size_t)(end - text - 1));
  for (char *slash = name; (slash = strchr(slash, '\\'));) *slash = '/';
  return name;
}

static void note_missing(wb_preprocessor *p, const char *name) {
  const char *before = p->unit->missing_headers,
             *quoted = wb_format(p->scratch, "\"%.100s\"", name);
  if (!before)
    p->unit->missing_headers = wb_copy_string(p->context, quoted);
  else if (strlen(before) < MOST_MISSING_TEXT && !strstr(before, quoted))
    p->unit->missing_headers = wb_format(p->context, "%s or %s", before, quoted);
}

static void include(wb_preprocessor *p, wb_tokens line, const wb_position *at) {
  bool is_quoted;
  const char *name = header_name(p, line, &is_quoted, at);
  /* A project may have a math.h of its own. */
  bool may_be_own = is_quoted && strncmp(name, "cu", 2) != 0 && strncmp(name, "device_", 7) != 0;
  if (is_standard(name) && !may_be_own) return;
  const read_file *found = find_header(p, name, is_quoted);
  if (!found && !is_standard(name)) note_missing(p, name);
  if (!found || found->is_read_once) return;
  if (p->files.count > p->outer_files + WB_MAX_INCLUDE_DEPTH)
    wb_fail(p->context, WB_LIMIT, at, "#include nests deeper than the limit of %d",
            WB_MAX_INCLUDE_DEPTH);
  wb_count_work(p, found->file->length / 16, at);
  enter(p, found->file);
}

static uint32_t after_parentheses(wb_tokens line, uint32_t i) {
  if (i >= line.count || !wb_is(&line.items[i], "(")) return i;
  for (int depth = 0; i < line.count; i++)
    if (!(depth += wb_is(&line.items[i], "(") - wb_is(&line.items[i], ")"))) return i + 1;
  return i;
}

/* Answers `defined` and __has_include, and after expansion makes every other name 0. */
static wb_tokens settle_names(wb_preprocessor *p, wb_tokens line, bool is_expanded) {
  wb_tokens result = {0};
  for (uint32_t i = 0, end; i < line.count; i = end) {
    wb_token token = line.items[i];
    bool holds = false, is_quoted, asks = wb_is_any(&token, "defined __has_include");
    bool is_name = token.kind == WB_TOKEN_NAME && !wb_is_any(&token, "true false");
    end = asks || (is_name && is_expanded) ? after_parentheses(line, i + 1) : i + 1;
    if (wb_is(&token, "defined")) {
      uint32_t name = end > i + 1 ? i + 2 : end++;
      if (name >= line.count)
        wb_fail(p->context, WB_BAD_INPUT, &token.position, "`defined` needs a name");
      holds = line.items[name].name->macro;
    } else if (asks && end > i + 3) {
      const char *name = header_name(p, (wb_tokens){line.items + i + 2, end - i - 3, 0}, &is_quoted,
                                     &token.position);
      holds = is_standard(name) || find_header(p, name, is_quoted);
    }
    if (asks || (is_name && is_expanded))
      token = wb_made_token(p, holds ? "1" : "0", &token.position);
    WB_PUSH(p->scratch, result, token);
  }
  return result;
}

static bool evaluate(wb_preprocessor *p, wb_tokens line, const wb_position *at) {
  wb_tokens tokens = settle_names(p, wb_expand_all(p, settle_names(p, line, false)), true);
  WB_PUSH(p->scratch, tokens, wb_made_token(p, "", at));
  wb_match_brackets(p->context, tokens.items);
  wb_translator t;
  wb_translator_open(&t, p->scratch, &p->unit->spellings, NULL, "#if");
  p->expanded += 64;
  t.in_directive = true;
  t.at.token = tokens.items;
  bool holds = wb_constant_expression(&t, "the condition of #if") != 0;
  wb_expect_end(&t);
  return holds;
}

static bool condition_holds(wb_preprocessor *p, const wb_token *word) {
  wb_tokens line = rest_of_line(p);
  if (wb_is(word, "else")) return true;
  if (wb_is_any(word, "if elif")) return evaluate(p, line, &word->position);
  if (!line.count)
    wb_fail(p->context, WB_BAD_INPUT, &word->position, "#%s needs a name", word->name->text);
  return (line.items[0].name->macro != NULL) == wb_is_any(word, "ifdef elifdef");
}

static bool opens_condition(const wb_token *word) { return wb_is_any(word, "if ifdef ifndef"); }
static bool continues_condition(const wb_token *word) {
  return wb_is_any(word, "elif elifdef elifndef else endif");
}

static _Noreturn void reject_open_condition(wb_preprocessor *p) {
  wb_fail(p->context, WB_BAD_INPUT, &p->conditions.items[p->conditions.count - 1].position,
          "this #if has no #endif");
}

/* Passes over a group that is not taken, and returns the word of the directive that ends it. */
static wb_token skip_group(wb_preprocessor *p) {
  wb_positions *comments = current(p)->launch_comments;
  current(p)->launch_comments = NULL;
  for (uint32_t depth = 0;;) {
    wb_token token = lex(p);
    if (token.kind == WB_TOKEN_END) reject_open_condition(p);
    if (!token.starts_line || !wb_is(&token, "#") || wb_line_ends(current(p))) continue;
    token = lex(p);
    if (!depth && continues_condition(&token)) {
      current(p)->launch_comments = comments;
      return token;
    }
    depth += (uint32_t)(opens_condition(&token) - wb_is(&token, "endif"));
  }
}

static void conditional(wb_preprocessor *p, wb_token word) {
  if (opens_condition(&word))
    WB_PUSH(p->context, p->conditions, (wb_open_condition){.position = word.position});
  if (p->conditions.count == p->files.items[p->files.count - 1].conditions)
    wb_fail(p->context, WB_BAD_INPUT, &word.position, "#%s has no #if", word.name->text);
  for (; !wb_is(&word, "endif"); word = skip_group(p)) {
    wb_open_condition *open = &p->conditions.items[p->conditions.count - 1];
    if (open->has_else)
      wb_fail(p->context, WB_BAD_INPUT, &word.position, "#%s follows #else", word.name->text);
    open->has_else = wb_is(&word, "else");
    if (open->is_taken || !condition_holds(p, &word)) continue;
    open->is_taken = true;
    return;
  }
  p->conditions.count--;
  rest_of_line(p);
}

static void set_packing(wb_preprocessor *p, wb_tokens line) {
  if (line.count == 3) p->packing = 0;
  WB_EACH (i, line) {
    const wb_token *token = &line.items[i];
    if (wb_is(token, "push")) WB_PUSH(p->context, p->packings, p->packing);
    if (wb_is(token, "pop") && p->packings.count)
      p->packing = (uint8_t)p->packings.items[--p->packings.count];
    if (token->kind == WB_TOKEN_NUMBER) p->packing = (uint8_t)strtoul(token->name->text, NULL, 0);
  }
}

/* Returns what stands in the pragma's place: #pragma unroll N is the attribute __wb_unroll(N). */
static wb_tokens pragma(wb_preprocessor *p, wb_tokens line) {
  wb_tokens result = {0};
  if (!line.count) return result;
  const wb_token *word = line.items;
  if (wb_is(word, "once")) record_of(p, current(p)->file->name)->is_read_once = true;
  if (wb_is(word, "pack")) set_packing(p, line);
  if (!wb_is(word, "unroll")) return result;
  WB_PUSH(p->scratch, result, wb_made_token(p, "__wb_unroll", &word->position));
  WB_PUSH(p->scratch, result, wb_made_token(p, "(", &word->position));
  for (uint32_t i = 1; i < line.count; i++) WB_PUSH(p->scratch, result, line.items[i]);
  WB_PUSH(p->scratch, result, wb_made_token(p, ")", &word->position));
  return result;
}

static void directive(wb_preprocessor *p) {
  wb_token word = lex(p);
  if (opens_condition(&word) || continues_condition(&word)) {
    conditional(p, word);
    return;
  }
  wb_tokens line = rest_of_line(p);
  const char *missing = p->unit->missing_headers;
  if (wb_is(&word, "define"))
    wb_define_macro(p, line, &word.position);
  else if (wb_is(&word, "undef") && line.count)
    line.items[0].name->macro = NULL;
  else if (wb_is(&word, "include"))
    include(p, line, &word.position);
  else if (wb_is(&word, "pragma"))
    for (line = pragma(p, line); line.count;)
      WB_PUSH(p->context, p->pending, line.items[--line.count]);
  else if (wb_is(&word, "error"))
    wb_fail(p->context, WB_BAD_INPUT, &word.position, "#error %.300s%s%s", joined(p, line),
            missing ? "; perhaps for lack of " : "", missing ? missing : "");
  else if (word.kind != WB_TOKEN_NUMBER && !wb_is_any(&word, "line warning ident include_next"))
    wb_fail(p->context, WB_BAD_INPUT, &word.position, "#%.60s is no directive", word.name->text);
}

static void reuse_scratch(wb_preprocessor *p) {
  if (p->expanded < SCRATCH_TOKENS || p->collecting || p->depth) return;
  wb_context_clear(p->scratch);
  p->expanded = 0;
}

wb_token wb_file_token(wb_preprocessor *p) {
  for (;;) {
    reuse_scratch(p);
    if (p->pending.count) return p->pending.items[--p->pending.count];
    wb_token token = lex(p);
    if (token.starts_line && wb_is(&token, "#")) {
      if (!wb_line_ends(current(p))) directive(p);
      continue;
    }
    if (token.kind != WB_TOKEN_END) return token;
    if (p->conditions.count > p->files.items[p->files.count - 1].conditions)
      reject_open_condition(p);
    if (p->files.count == 1) return token;
    p->files.count--;
  }
}

/* _Pragma("...") */
static void pragma_operator(wb_preprocessor *p, const wb_position *at) {
  wb_token open = wb_expanded_token(p), text = wb_expanded_token(p), close = wb_expanded_token(p);
  if (!wb_is(&open, "(") || text.kind != WB_TOKEN_STRING || !wb_is(&close, ")"))
    wb_fail(p->context, WB_BAD_INPUT, at, "_Pragma needs a string in parentheses");
  wb_file file = {at->file->name,
                  wb_copy_text(p->scratch, text.name->text + 1, text.name->length - 2),
                  text.name->length - 2};
  wb_lexer lexer = wb_lexer_open(&p->unit->spellings, &file);
  wb_tokens line = {0};
  while (!wb_line_ends(&lexer)) {
    WB_PUSH(p->scratch, line, wb_lex(&lexer));
    line.items[line.count - 1].position = *at;
  }
  wb_macro *holder = WB_NEW(p->scratch, wb_macro, 1);
  wb_count_work(p, 16 + line.count, at);
  p->expanded += 16 + line.count;
  line = pragma(p, line);
  WB_PUSH(p->context, p->expansions, (wb_expansion){line, 0, holder});
}

static void enter_text(wb_preprocessor *p, const char *name, const char *text) {
  enter(p, wb_file_from_text(p->context, name, text, strlen(text)));
}

/* What comes before the file is entered after it, last first. */
static void enter_options(wb_preprocessor *p, uint32_t capability) {
  for (size_t i = p->source->declaration_count; i--;)
    enter_text(p, WB_DECLARATIONS_FILE, wb_format(p->scratch, "%s\n;", p->source->declarations[i]));
  for (size_t i = p->source->define_count; i--;) {
    const char *define = p->source->defines[i];
    int name = (int)strcspn(define, "=");
    if (strpbrk(define, "\r\n"))
      wb_fail(p->context, WB_BAD_INPUT, NULL, "a -D option holds a line break");
    enter_text(p, "-D",
               wb_format(p->scratch, "#define %.*s %s", name, define,
                         define[name] ? define + name + 1 : "1"));
  }
  enter_text(
      p, "the predefined macros",
      wb_format(p->scratch, "%s#define __CUDA_ARCH__ %u", predefined, (unsigned)capability * 10));
}

const wb_token *wb_preprocess(wb_unit *unit, const wb_file *file, const wb_source *source,
                              uint32_t capability, wb_positions *launch_comments) {
  wb_context *context = unit->spellings.context;
  wb_preprocessor p = {
      .context = context, .scratch = wb_context_child(context), .unit = unit, .source = source};
  wb_tokens tokens = wb_begin_tokens(&unit->spellings);
  enter(&p, file);
  current(&p)->launch_comments = launch_comments;
  enter_options(&p, capability);
  p.outer_files = p.files.count;
  for (wb_token token = {.kind = WB_TOKEN_NAME}; token.kind != WB_TOKEN_END;) {
    token = wb_expanded_token(&p);
    token.packing = p.packing;
    if (tokens.count == WB_MAX_TOKENS)
      wb_fail(context, WB_LIMIT, &token.position, "the source has more than the limit of %d tokens",
              WB_MAX_TOKENS);
    if (wb_is(&token, "_Pragma"))
      pragma_operator(&p, &token.position);
    else
      WB_PUSH(context, tokens, token);
  }
  wb_context_clear(p.scratch);
  wb_match_brackets(context, tokens.items + WB_TOKEN_MARGIN);
  return tokens.items + WB_TOKEN_MARGIN;
}
