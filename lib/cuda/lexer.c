/* Text to tokens. */
#include "cuda/token.h"

#include "base/file.h"
#include "base/text.h"

static const struct word {
  char text[18];
  uint16_t word, detail;
} words[] = {
    {"__shared__", WB_WORD_SPECIFIER, WB_IS_SHARED},
    {"__constant__", WB_WORD_SPECIFIER, WB_IS_CONSTANT},
    {"__device__", WB_WORD_SPECIFIER, WB_IS_DEVICE},
    {"__managed__", WB_WORD_SPECIFIER, WB_IS_DEVICE},
    {"__global__", WB_WORD_SPECIFIER, WB_IS_KERNEL},
    {"const", WB_WORD_SPECIFIER, WB_IS_CONST},
    {"volatile", WB_WORD_SPECIFIER, WB_IS_VOLATILE},
    {"__volatile__", WB_WORD_SPECIFIER, WB_IS_VOLATILE},
    {"constexpr", WB_WORD_SPECIFIER, WB_IS_CONSTEXPR},
    {"consteval", WB_WORD_SPECIFIER, WB_IS_CONSTEXPR},
    {"static", WB_WORD_SPECIFIER, WB_IS_STATIC},
    {"extern", WB_WORD_SPECIFIER, WB_IS_EXTERN},
    {"typedef", WB_WORD_SPECIFIER, WB_IS_TYPEDEF},
    {"friend", WB_WORD_SPECIFIER, WB_IS_FRIEND},
    {"virtual", WB_WORD_SPECIFIER, WB_IS_VIRTUAL},
    {"||", WB_WORD_BINARY, 1},
    {"&&", WB_WORD_BINARY, 2},
    {"|", WB_WORD_BINARY, 3},
    {"^", WB_WORD_BINARY, 4},
    {"&", WB_WORD_BINARY, 5},
    {"==", WB_WORD_BINARY, 6},
    {"!=", WB_WORD_BINARY, 6},
    {"<", WB_WORD_BINARY, 7},
    {">", WB_WORD_BINARY, 7},
    {"<=", WB_WORD_BINARY, 7},
    {">=", WB_WORD_BINARY, 7},
    {"<<", WB_WORD_BINARY, WB_SHIFT_PRECEDENCE},
    {"+", WB_WORD_BINARY, 9},
    {"-", WB_WORD_BINARY, 9},
    {"*", WB_WORD_BINARY, 10},
    {"/", WB_WORD_BINARY, 10},
    {"%", WB_WORD_BINARY, 10},
};

static const struct word_list {
  wb_word word;
  const char *list;
} word_lists[] = {
    {WB_WORD_ASSIGNMENT, "= += -= *= /= %= &= |= ^= <<= >>="},
    {WB_WORD_BASIC, "void bool _Bool char short int long float double signed unsigned __int128"},
    {WB_WORD_SPECIFIER, "inline __inline __inline__ __forceinline__ __noinline__ __host__ register "
                        "mutable explicit __restrict__ __restrict __grid_constant__ __extension__"},
    {WB_WORD_ATTRIBUTE, "__attribute__ __declspec alignas _Alignas __align__ __builtin_align__ "
                        "__launch_bounds__ __maxnreg__ __cluster_dims__ __wb_unroll"},
    {WB_WORD_TAG, "struct class union enum"},
    {WB_WORD_TYPE, "auto decltype typeof __typeof__ typename"},
    {WB_WORD_RESERVED,
     "if else for while do switch case default break continue return goto sizeof alignof "
     "__alignof__ __alignof true false nullptr this template namespace using operator asm __asm__ "
     "__asm static_assert static_cast reinterpret_cast const_cast dynamic_cast new delete throw "
     "try catch typeid public private protected noexcept"},
};

bool wb_listed(const char *list, const char *word) {
  size_t length = strlen(word);
  for (const char *at = list; length && (at = strstr(at, word)); at++)
    if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
  return false;
}

static void classify(wb_name *name) {
  for (const struct word *word = words; word < words + WB_COUNT_OF(words); word++)
    if (wb_spells(name, word->text)) {
      name->word = word->word;
      name->detail = word->detail;
      return;
    }
  for (size_t i = 0; i < WB_COUNT_OF(word_lists) && !name->word; i++)
    if (wb_listed(word_lists[i].list, name->text)) name->word = (uint16_t)word_lists[i].word;
}

wb_name *wb_intern(wb_spellings *spellings, const char *text, size_t length) {
  wb_name *name = wb_names_find(&spellings->table, text, length);
  if (name) return name;
  name = WB_NEW(spellings->context, wb_name, 1);
  name->text = wb_copy_text(spellings->context, text, length);
  name->length = (uint32_t)length;
  classify(name);
  *wb_names_slot(spellings->context, &spellings->table, name->text, length) = name;
  return name;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static uint32_t newline_length(const char *at) {
  return at[0] == '\r' ? 1u + (at[1] == '\n') : at[0] == '\n';
}

/* A backslash and the newline that it hides. Compilers allow blanks between the two. */
static uint32_t splice_length(const char *at) {
  if (*at != '\\') return 0;
  uint32_t lead = 1 + (uint32_t)strspn(at + 1, " \t"), newline = newline_length(at + lead);
  return newline ? lead + newline : 0;
}

/* ASCII's blanks, and those that come with text pasted from a web page. */
static uint32_t blank_length(const char *text) {
  const unsigned char *at = (const unsigned char *)text;
  if (*at < 0x80) return *at == ' ' || *at == '\t' || *at == '\f' || *at == '\v' || *at == 0x1a;
  if (*at == 0xa0) return 1;
  if (at[0] == 0xc2 && at[1] == 0xa0) return 2;
  if (at[0] == 0xe2 && at[1] == 0x80 && ((at[2] >= 0x80 && at[2] <= 0x8b) || at[2] == 0xaf))
    return 3;
  return !strncmp(text, "\xe3\x80\x80", 3) || !strncmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
}

static uint32_t character_length(const char *at) {
  uint32_t length = 1;
  while ((unsigned char)at[0] >= 0xc0 && ((unsigned char)at[length] & 0xc0) == 0x80) length++;
  return length;
}

/* Of UTF-8, the blocks of signs (typographic dashes and quotes, full-width forms) are no letters.
 */
static uint32_t letter_length(const char *at) {
  unsigned char c = (unsigned char)*at;
  if (c < 0x80)
    return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' || is_digit(*at);
  bool is_sign = c <= 0xc2 || c == 0xe2 || c == 0xe3 || c == 0xef || !strncmp(at, "\xc3\x97", 2);
  return is_sign ? 0 : character_length(at);
}

static wb_position position_at(const wb_lexer *lexer, uint32_t length) {
  return (wb_position){lexer->file, lexer->line, lexer->offset - lexer->line_start + 1,
                       lexer->offset, length};
}

/* Moves over text that may hold newlines. */
static void advance(wb_lexer *lexer, uint32_t length) {
  const char *text = lexer->file->text;
  for (uint32_t end = lexer->offset + length; lexer->offset < end; lexer->offset++)
    if (newline_length(text + lexer->offset) == 1) {
      lexer->line++;
      lexer->line_start = lexer->offset + 1;
    }
}

static void skip_line_comment(wb_lexer *lexer) {
  const char *start = lexer->file->text + lexer->offset, *end = start;
  for (; *(end += strcspn(end, "\\\r\n")) == '\\';)
    end += splice_length(end) ? splice_length(end) : 1;
  const char *words_at = start + strspn(start, "/");
  while (blank_length(words_at)) words_at += blank_length(words_at);
  if (lexer->launch_comments && !strncmp(words_at, "launch:", 7)) {
    advance(lexer, (uint32_t)(words_at + 7 - start));
    start = words_at + 7;
    WB_PUSH(lexer->spellings->context, *lexer->launch_comments,
            position_at(lexer, (uint32_t)(end - start)));
  }
  advance(lexer, (uint32_t)(end - start));
}

static void skip_block_comment(wb_lexer *lexer) {
  const char *start = lexer->file->text + lexer->offset, *end = start + 2;
  while (*end && (end[0] != '*' || end[1] != '/')) end++;
  wb_position at = position_at(lexer, 2);
  if (!*end) wb_fail(lexer->spellings->context, WB_BAD_INPUT, &at, "this comment never ends");
  advance(lexer, (uint32_t)(end + 2 - start));
}

bool wb_line_ends(wb_lexer *lexer) {
  for (;;) {
    const char *at = lexer->file->text + lexer->offset;
    uint32_t blank = blank_length(at);
    if (blank) {
      lexer->offset += blank;
      lexer->line_start += blank - 1; /* one column, however many bytes */
    } else if (splice_length(at)) {
      advance(lexer, splice_length(at));
    } else if (at[0] == '/' && at[1] == '/') {
      skip_line_comment(lexer);
    } else if (at[0] == '/' && at[1] == '*') {
      skip_block_comment(lexer);
    } else {
      return !*at || newline_length(at);
    }
  }
}

static uint32_t number_length(const char *start) {
  const char *at = start + 1;
  while (((unsigned char)*at < 0x80 && letter_length(at)) || *at == '.' ||
         (*at == '\'' && letter_length(at + 1)) ||
         ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
    at++;
  return (uint32_t)(at - start);
}

/* 0 if the quote is not closed on its line, as in prose under #if 0. */
static uint32_t quoted_length(const char *start) {
  const char *at = start + 1;
  while (*at != *start) {
    if (!*at || newline_length(at)) return 0;
    at += splice_length(at) ? splice_length(at) : 1u + (*at == '\\' && at[1]);
  }
  return (uint32_t)(at + 1 - start);
}

/* R"tag(...)tag", from its quote. */
static uint32_t raw_string_length(const char *start) {
  size_t tag = strcspn(start + 1, "( \r\n");
  if (start[1 + tag] != '(' || tag > 16) return 0;
  for (const char *at = start; (at = strchr(at + 1, ')'));)
    if (!strncmp(at + 1, start + 1, tag) && at[1 + tag] == '"')
      return (uint32_t)(at + tag + 2 - start);
  return (uint32_t)strlen(start);
}

static uint32_t sign_length(const char *at) {
  char c = at[0], next = at[1];
  if ((c == '<' || c == '>') && next == c && at[2] == '=') return 3;
  if (c == '.') return next == '.' && at[2] == '.' ? 3 : 1;
  if (next == '=') return strchr("+-*/%&|^<>=!", c) ? 2 : 1;
  if (next == c) return strchr("+-&|<:#", c) ? 2 : 1;
  return c == '-' && next == '>' ? 2 : character_length(at);
}

static uint32_t measure(const char *at, uint8_t *kind) {
  uint32_t length = 0;
  *kind = WB_TOKEN_END;
  if (!*at) return 0;
  *kind = WB_TOKEN_NUMBER;
  if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) return number_length(at);
  for (uint32_t step; (step = letter_length(at + length));) length += step;
  if (at[length] == '"' || at[length] == '\'') {
    bool raw = length && at[length - 1] == 'R' && at[length] == '"';
    bool prefixed = length == raw || (length <= 2u + raw && strchr("uUL", at[0]));
    uint32_t quoted = !prefixed ? 0 : (raw ? raw_string_length : quoted_length)(at + length);
    *kind = at[length] == '"' ? WB_TOKEN_STRING : WB_TOKEN_CHARACTER;
    if (quoted) return length + quoted;
  }
  *kind = length ? WB_TOKEN_NAME : WB_TOKEN_SIGN;
  return length ? length : sign_length(at);
}

/* Spells a token that a splice may cut in two, and returns its length in the file. */
static uint32_t spell_spliced(wb_lexer *lexer, const char *start, wb_token *token) {
  char joined[256] = {0};
  uint32_t ends[sizeof joined] = {0}, offset = 0;
  for (size_t i = 0; i < sizeof joined - 1 && start[offset]; i++) {
    while (splice_length(start + offset)) offset += splice_length(start + offset);
    joined[i] = start[offset];
    ends[i + 1] = offset += start[offset] != 0;
  }
  uint32_t length = measure(joined, &token->kind);
  token->name = wb_intern(lexer->spellings, joined, length);
  return ends[length];
}

static wb_name *plain_spelling(wb_lexer *lexer, wb_token *token) {
  static const char others[][2][7] = {{"and", "&&"}, {"or", "||"},    {"not", "!"},
                                      {"xor", "^"},  {"bitand", "&"}, {"bitor", "|"}};
  for (size_t i = 0; i < WB_COUNT_OF(others); i++)
    if (wb_is(token, others[i][0])) {
      token->kind = WB_TOKEN_SIGN;
      return wb_intern(lexer->spellings, others[i][1], strlen(others[i][1]));
    }
  return token->name;
}

wb_token wb_lex(wb_lexer *lexer) {
  const char *text = lexer->file->text;
  while (wb_line_ends(lexer) && text[lexer->offset]) {
    advance(lexer, newline_length(text + lexer->offset));
    lexer->on_new_line = true;
  }
  const char *at = text + lexer->offset;
  wb_token token = {.starts_line = lexer->on_new_line};
  token.spaced = at > text && ((unsigned char)at[-1] <= ' ' || (unsigned char)at[-1] >= 0x80 ||
                               (at > text + 1 && at[-1] == '/' && at[-2] == '*'));
  uint32_t length = measure(at, &token.kind);
  if (token.kind != WB_TOKEN_STRING && length < 128 && splice_length(at + length))
    length = spell_spliced(lexer, at, &token);
  else
    token.name = wb_intern(lexer->spellings, at, length);
  if (token.kind == WB_TOKEN_NAME) token.name = plain_spelling(lexer, &token);
  token.glued = length == 1 && at[0] == '>' && at[1] == '>';
  token.position = position_at(lexer, length);
  advance(lexer, length);
  lexer->on_new_line = false;
  return token;
}

wb_lexer wb_lexer_open(wb_spellings *spellings, const wb_file *file) {
  return (wb_lexer){.spellings = spellings, .file = file, .line = 1, .on_new_line = true};
}

wb_tokens wb_begin_tokens(wb_spellings *spellings) {
  wb_tokens tokens = {0};
  while (tokens.count < WB_TOKEN_MARGIN)
    WB_PUSH(spellings->context, tokens, (wb_token){.name = wb_intern(spellings, "", 0)});
  return tokens;
}

wb_token *wb_tokenize(wb_spellings *spellings, const char *file_name, const char *text) {
  const wb_file *file = wb_file_from_text(spellings->context, file_name, text, strlen(text));
  wb_lexer lexer = wb_lexer_open(spellings, file);
  wb_tokens tokens = wb_begin_tokens(spellings);
  do {
    WB_PUSH(spellings->context, tokens, wb_lex(&lexer));
    if (tokens.count > WB_MAX_TOKENS)
      wb_fail(spellings->context, WB_LIMIT, NULL, "%s has more than the limit of %d tokens",
              file->name, WB_MAX_TOKENS);
  } while (tokens.items[tokens.count - 1].kind != WB_TOKEN_END);
  wb_match_brackets(spellings->context, tokens.items + WB_TOKEN_MARGIN);
  return tokens.items + WB_TOKEN_MARGIN;
}
