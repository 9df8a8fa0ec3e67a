#include "monster/import/expression.h"

#include <hpc/common.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_#"
#define DIGITS "0123456789"

enum {
    MAX_DEPTH = 90, /* less than the library's limit */
    MAX_BYTES = 1 << 20,
};

/* From the loosest to the tightest. */
enum level {
    CHOICE,
    OR,
    XOR,
    AND,
    COMPARISON,
    SUM,
    PRODUCT,
    OPERAND
};

static const char *const operators[OPERAND] = {
    [OR] = "|", [XOR] = "^", [AND] = "&", [COMPARISON] = "<>", [SUM] = "+-", [PRODUCT] = "*/"};

struct value {
    struct hpci_buffer text; /* with a failure, its reason */
    enum level level;        /* of its loosest operator outside parentheses */
    int failure;
};

struct parser {
    const struct expression_names *names;
    const char *at; /* never on white space */
    int depth;
    const char *error; /* the first; after it the rest of the text is passed over */
};

static struct value parse_choice(struct parser *parser);

static void advance(struct parser *parser, size_t length)
{
    parser->at += length;
    parser->at += strspn(parser->at, " \t\r\n");
}

static struct value reject(struct parser *parser, const char *error)
{
    parser->error = parser->error ? parser->error : error;
    parser->at = "";
    return (struct value){.level = OPERAND};
}

static bool take(struct parser *parser, char symbol)
{
    const bool found = *parser->at == symbol;

    if (found)
        advance(parser, 1);
    return found;
}

static void expect(struct parser *parser, char symbol)
{
    if (!take(parser, symbol))
        reject(parser, "a parenthesis or a comma is missing");
}

/* perf writes cpu@EVENT\,cmask\=1@ for cpu/EVENT,cmask=1/, and Intel a[0] for a on socket 0. */
static size_t word_length(const char *text)
{
    size_t length = 0;

    if (!*text || !strchr(LETTERS, *text))
        return 0;
    while (text[length] && strchr(LETTERS DIGITS ".:@[]\\", text[length]))
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length;
}

static bool take_word(struct parser *parser, const char *word)
{
    const bool found =
        hpci_starts_with(parser->at, word) && word_length(parser->at) == strlen(word);

    if (found)
        advance(parser, strlen(word));
    return found;
}

static bool is_number(const struct value *value, double *number)
{
    const char *const text = hpci_buffer_string(&value->text);
    const char *end = text;

    if (!value->failure && *text && strchr(DIGITS, *text))
        *number = hpci_strtod(text, &end);
    return end > text && !*end;
}

static struct value number_value(double number)
{
    struct value value = {.level = OPERAND};

    hpci_buffer_text(&value.text, hpci_format_exact(number).text);
    return value;
}

/* Appends `before` and the part, which it frees, in parentheses if it is looser than `level`. */
static void append(struct value *whole, const char *before, struct value part, enum level level)
{
    if (!whole->failure && whole->text.size + part.text.size > MAX_BYTES) {
        hpci_buffer_truncate(&part.text, 0);
        hpci_buffer_text(&part.text, "its formula is too long");
        part.failure = -E2BIG;
    }
    if (!whole->failure && part.failure) {
        hpci_buffer_truncate(&whole->text, 0);
        hpci_buffer_text(&whole->text, hpci_buffer_string(&part.text));
        whole->failure = part.failure;
    } else if (!whole->failure) {
        hpci_buffer_printf(&whole->text, part.level < level ? "%s(%s)" : "%s%s", before,
                           hpci_buffer_string(&part.text));
    }
    whole->text.failed |= part.text.failed;
    hpci_buffer_free(&part.text);
}

static struct value finish(struct value value, const char *end)
{
    append(&value, end, (struct value){.level = OPERAND}, OPERAND);
    return value;
}

static struct value parse_extreme(struct parser *parser, const char *opening)
{
    struct value value = {.level = OPERAND};

    expect(parser, '(');
    append(&value, opening, parse_choice(parser), CHOICE);
    while (take(parser, ','))
        append(&value, ", ", parse_choice(parser), CHOICE);
    expect(parser, ')');
    return finish(value, ")");
}

/* A division that gives 0 for a divisor of 0. */
static struct value parse_ratio(struct parser *parser)
{
    struct value value = {.level = CHOICE};

    expect(parser, '(');
    append(&value, "", parse_choice(parser), PRODUCT);
    expect(parser, ',');
    const struct value divisor = parse_choice(parser);
    struct value again = {.level = divisor.level};
    hpci_buffer_text(&again.text, hpci_buffer_string(&divisor.text));
    append(&value, " / ", divisor, OPERAND);
    append(&value, " if ", again, SUM);
    expect(parser, ')');
    return finish(value, " != 0 else 0");
}

static struct value parse_name(struct parser *parser)
{
    struct value value = {.level = OPERAND};
    struct hpci_buffer name = {0};
    size_t length = word_length(parser->at);

    if (parser->at[length] == '(' && strchr(parser->at, ')'))
        length = strchr(parser->at, ')') + 1 - parser->at;
    for (size_t i = 0; i < length; i++)
        if (parser->at[i] != '\\')
            hpci_buffer_char(&name, parser->at[i]);
    advance(parser, length);
    value.failure =
        parser->names->write(parser->names->context, hpci_buffer_string(&name), &value.text);
    if (value.failure) {
        hpci_buffer_truncate(&value.text, 0);
        hpci_buffer_text(&value.text, hpc_last_error());
    }
    hpci_buffer_free(&name);
    return value;
}

static struct value parse_number(struct parser *parser)
{
    const char *end = NULL;
    const double number = hpci_strtod(parser->at, &end);

    if (end == parser->at || !isfinite(number))
        return reject(parser, "a number is malformed");
    advance(parser, end - parser->at);
    return number_value(number);
}

static struct value parse_primary(struct parser *parser)
{
    if (take(parser, '(')) {
        const struct value value = parse_choice(parser);
        expect(parser, ')');
        return value;
    }
    if (*parser->at && strchr(DIGITS ".", *parser->at))
        return parse_number(parser);
    if (take_word(parser, "min"))
        return parse_extreme(parser, "min(");
    if (take_word(parser, "max"))
        return parse_extreme(parser, "max(");
    if (take_word(parser, "d_ratio"))
        return parse_ratio(parser);
    return word_length(parser->at) ? parse_name(parser) : reject(parser, "an operand is missing");
}

static struct value parse_operand(struct parser *parser)
{
    struct value value = {.level = OPERAND};
    bool negated = false;

    while (take(parser, '-'))
        negated = !negated;
    if (!negated)
        return parse_primary(parser);
    append(&value, "-", parse_primary(parser), OPERAND);
    return value;
}

/* What can be decided now must be, because the choice that is not taken may not exist. */
static bool decide(const struct value *left, const char *symbol, const struct value *right,
                   bool *truth)
{
    double a = -1;
    double b = 0;

    if (!strchr("|^&<>", *symbol) || !is_number(right, &b))
        return false;
    const bool is_test = left->failure == -EXPRESSION_UNMEASURED && !strcmp(symbol, ">=") && b == 0;
    if (!is_test && !is_number(left, &a))
        return false;
    if (strchr("<>", *symbol))
        *truth = (*symbol == '<' ? a < b : a > b) || (symbol[1] == '=' && a == b);
    else if (*symbol == '^')
        *truth = (a != 0) != (b != 0);
    else
        *truth = *symbol == '|' ? a != 0 || b != 0 : a != 0 && b != 0;
    return true;
}

static struct value combine(struct value left, const char *symbol, struct value right,
                            enum level level)
{
    struct value value = {.level = level < COMPARISON ? COMPARISON : level};
    bool truth = false;
    char spaced[8];

    if (decide(&left, symbol, &right, &truth)) {
        hpci_buffer_free(&left.text);
        hpci_buffer_free(&right.text);
        return number_value(truth);
    }
    if (level < COMPARISON) {
        append(&value, "(", left, SUM);
        append(&value, level == AND ? " != 0) * (" : " != 0) + (", right, SUM);
        return finish(value, level == XOR ? " != 0) == 1" : " != 0) > 0");
    }
    hpci_snprintf(spaced, sizeof spaced, " %s ", symbol);
    if (left.level == level && level != COMPARISON)
        value = left;
    else
        append(&value, "", left, level + 1);
    append(&value, spaced, right, level + 1);
    return value;
}

static struct value parse_binary(struct parser *parser, enum level level)
{
    if (level == OPERAND)
        return parse_operand(parser);
    struct value value = parse_binary(parser, level + 1);
    while (*parser->at && strchr(operators[level], *parser->at)) {
        char symbol[3] = {*parser->at};
        advance(parser, 1);
        symbol[1] = level == COMPARISON && take(parser, '=') ? '=' : '\0'; /* Intel writes "> =" */
        value = combine(value, symbol, parse_binary(parser, level + 1), level);
    }
    return value;
}

/* From after the `if`. */
static struct value parse_alternative(struct parser *parser, struct value first)
{
    struct value value = {.level = CHOICE};
    struct value condition = parse_binary(parser, OR);
    struct value second =
        take_word(parser, "else") ? parse_choice(parser) : reject(parser, "an `else` is missing");
    double number = 0;

    if (is_number(&condition, &number)) {
        hpci_buffer_free(&condition.text);
        hpci_buffer_free(number != 0 ? &second.text : &first.text);
        return number != 0 ? first : second;
    }
    append(&value, "", first, COMPARISON);
    append(&value, " if ", condition, COMPARISON);
    append(&value, " else ", second, CHOICE);
    return value;
}

static struct value parse_choice(struct parser *parser)
{
    if (parser->depth == MAX_DEPTH)
        return reject(parser, "it is nested too deeply");
    parser->depth++;
    struct value value = parse_binary(parser, OR);
    if (take_word(parser, "if"))
        value = parse_alternative(parser, value);
    parser->depth--;
    return value;
}

int expression_convert(const char *text, const struct expression_names *names,
                       struct hpci_buffer *out)
{
    struct parser parser = {.names = names, .at = text};
    struct value value = {.level = OPERAND};

    advance(&parser, 0);
    append(&value, "", parse_choice(&parser), OPERAND);
    if (*parser.at)
        reject(&parser, "an operator is missing or unknown");
    int status = hpci_buffer_status(&value.text);
    if (parser.error)
        status = hpci_fail(EINVAL, "its formula cannot be read: %s", parser.error);
    else if (value.failure)
        status = hpci_fail(-value.failure, "%s", hpci_buffer_string(&value.text));
    else
        hpci_buffer_text(out, hpci_buffer_string(&value.text));
    hpci_buffer_free(&value.text);
    return status;
}
