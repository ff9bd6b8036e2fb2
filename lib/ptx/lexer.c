#include "ptx/lexer.h"

#include "base/bits.h"

#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_word_character(char c) {
  return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$';
}

static void move_to(wb_ptx_lexer *lexer, uint32_t offset, uint32_t length) {
  wb_position *at = &lexer->at;
  const char *text = at->file->text;
  for (uint32_t i = at->offset; i < offset; i++) {
    if (text[i] != '\n' && (text[i] != '\r' || text[i + 1] == '\n')) continue;
    at->line++;
    lexer->line_start = i + 1;
  }
  *at = (wb_position){at->file, at->line, offset - lexer->line_start + 1, offset, length};
}

static uint32_t skip_line_comment(wb_ptx_lexer *lexer, uint32_t offset) {
  const char *text = lexer->at.file->text, mark[] = "launch:";
  uint32_t words = offset + 2 + (uint32_t)strspn(text + offset + 2, " \t");
  uint32_t end = words + (uint32_t)strcspn(text + words, "\r\n");
  if (lexer->launches && !strncmp(text + words, mark, strlen(mark))) {
    words += (uint32_t)strlen(mark);
    move_to(lexer, words, end - words);
    WB_PUSH(lexer->context, *lexer->launches, lexer->at);
  }
  return end;
}

static uint32_t skip_block_comment(wb_ptx_lexer *lexer, uint32_t offset) {
  const char *text = lexer->at.file->text;
  for (uint32_t i = offset + 2; text[i]; i++)
    if (text[i] == '*' && text[i + 1] == '/') return i + 2;
  move_to(lexer, offset, 2);
  wb_fail(lexer->context, WB_BAD_INPUT, &lexer->at, "this comment does not end");
}

static uint32_t skip_space(wb_ptx_lexer *lexer, uint32_t offset) {
  for (const char *text = lexer->at.file->text;;) {
    const char *c = text + offset;
    if (*c == ' ' || (*c >= '\t' && *c <= '\r'))
      offset++;
    else if (*c == '/' && c[1] == '/')
      offset = skip_line_comment(lexer, offset);
    else if (*c == '/' && c[1] == '*')
      offset = skip_block_comment(lexer, offset);
    else
      return offset;
  }
}

static const char *end_of_word(const char *c, bool has_scopes) {
  for (c++;; c += 2) {
    while (is_word_character(*c)) c++;
    if (!has_scopes || c[0] != ':' || c[1] != ':') return c;
  }
}

static const char *end_of_number(const char *first) {
  const char *c = first;
  bool decimal = !first[1] || !strchr("xXfFdD", first[1]);
  while (is_word_character(*c) || *c == '.' ||
         (decimal && (*c == '+' || *c == '-') && (c[-1] | 32) == 'e'))
    c++;
  return c;
}

static const char *end_of_string(const wb_ptx_lexer *lexer, const char *c) {
  for (c++; *c != '"'; c += *c == '\\' && c[1] ? 2 : 1)
    if (!*c || *c == '\n')
      wb_fail(lexer->context, WB_BAD_INPUT, &lexer->at, "this string does not end");
  return c + 1;
}

static wb_ptx_token_kind kind_of(const char *c) {
  if (!*c) return WB_PTX_END;
  if (is_digit(*c)) return WB_PTX_NUMBER;
  if (is_word_character(*c) || (*c == '%' && is_word_character(c[1]))) return WB_PTX_WORD;
  if (*c == '.' && is_word_character(c[1])) return WB_PTX_DIRECTIVE;
  return *c == '"' ? WB_PTX_STRING : WB_PTX_MARK;
}

wb_position wb_ptx_next(wb_ptx_lexer *lexer) {
  wb_position passed = lexer->at;
  move_to(lexer, skip_space(lexer, passed.offset + passed.length), 0);
  const char *first = wb_ptx_text(&lexer->at), *end = first;
  switch (lexer->kind = kind_of(first)) {
  case WB_PTX_END: break;
  case WB_PTX_NUMBER: end = end_of_number(first); break;
  case WB_PTX_STRING: end = end_of_string(lexer, first); break;
  case WB_PTX_MARK: end += (*first == '<' || *first == '>') && first[1] == *first ? 2 : 1; break;
  default: end = end_of_word(first, lexer->kind == WB_PTX_DIRECTIVE);
  }
  lexer->at.length = (uint32_t)(end - first);
  return passed;
}

void wb_ptx_start(wb_ptx_lexer *lexer, wb_context *context, const wb_file *file,
                  wb_ptx_comments *launches) {
  *lexer = (wb_ptx_lexer){.context = context, .at = {file, 1, 1, 0, 0}, .launches = launches};
  wb_ptx_next(lexer);
}

bool wb_ptx_is(const wb_ptx_lexer *lexer, const char *text) {
  const char *token = wb_ptx_text(&lexer->at);
  return *token == *text && !strncmp(text, token, lexer->at.length) && !text[lexer->at.length];
}

bool wb_ptx_accept(wb_ptx_lexer *lexer, const char *text) {
  bool found = wb_ptx_is(lexer, text);
  if (found) wb_ptx_next(lexer);
  return found;
}

_Noreturn void wb_ptx_expected(const wb_ptx_lexer *lexer, const char *what) {
  const char *token = wb_ptx_text(&lexer->at), *quote = what[1] ? "" : "`";
  if (*token <= ' ' || *token > '~')
    wb_fail(lexer->context, WB_BAD_INPUT, &lexer->at, "expected %s%s%s, not %s", quote, what, quote,
            *token ? "this character" : "the end of the file");
  wb_fail(lexer->context, WB_BAD_INPUT, &lexer->at, "expected %s%s%s, not `%.*s`", quote, what,
          quote, (int)WB_MIN(lexer->at.length, 80u), token);
}

void wb_ptx_expect(wb_ptx_lexer *lexer, const char *text) {
  if (!wb_ptx_accept(lexer, text)) wb_ptx_expected(lexer, text);
}

wb_position wb_ptx_word(wb_ptx_lexer *lexer) {
  if (lexer->kind != WB_PTX_WORD) wb_ptx_expected(lexer, "a name");
  return wb_ptx_next(lexer);
}

void wb_ptx_skip_statement(wb_ptx_lexer *lexer) {
  while (lexer->kind != WB_PTX_END && !wb_ptx_is(lexer, ";")) wb_ptx_next(lexer);
  wb_ptx_expect(lexer, ";");
}

bool wb_ptx_read_pragma(wb_ptx_lexer *lexer) {
  bool keeps_rolled = wb_ptx_is(lexer, "\"nounroll\"");
  wb_ptx_skip_statement(lexer);
  return keeps_rolled;
}

bool wb_ptx_among(const char *word, size_t length, const char *list) {
  while (*list) {
    size_t size = strcspn(list, " ");
    if (size == length && !memcmp(word, list, length)) return true;
    list += size + (list[size] == ' ');
  }
  return false;
}
