#include <string.h>

#include "base/input.h"
#include "base/text.h"
#include "support/app.h"
#include "table/table.h"

static const TableFormat PLAIN = {.required = "x value"};

typedef struct {
  Table table;
  double *x, *value;
} Sample;

static InvStatus load_bytes(App *app, const void *bytes, size_t size, const TableFormat *format,
                            Sample *sample) {
  Table *table = &sample->table;
  TRY(table_parse(app, "t.csv", input_decode(app, bytes, size), format, table));
  TRY(table_drop_incomplete(app, table));
  const bool named = *format->required;
  TRY(table_numbers(app, table, named ? table_find(table, "x") : 0, &sample->x));
  return table_numbers(app, table, named ? table_find(table, "value") : 1, &sample->value);
}

static InvStatus load(App *app, const char *text, const TableFormat *format, Sample *sample) {
  return load_bytes(app, text, strlen(text), format, sample);
}

static void check_bytes(App *app, const void *bytes, size_t size, const TableFormat *format) {
  Sample sample = {0};
  assert_accepted(app, load_bytes(app, bytes, size, format, &sample));
  if (sample.table.rows != 2 || !sample.x || !sample.value || sample.x[0] != 0.5 ||
      sample.x[1] != 2 || sample.value[0] != -1e-3 || sample.value[1] != 12.25)
    fail_msg("misread: %s", (const char *)bytes);
}

static void check(App *app, const char *text, const TableFormat *format) {
  check_bytes(app, text, strlen(text), format);
}

static void ordinary_files_read_like_clean_ones(void **state) {
  (void)state;
  static const char *const FILES[] = {
      "x,value\n0.5,-0.001\n2,12.25",
      "\xEF\xBB\xBFx,value\r\n0.5,-1.0D-3\r\n2,12.25\r\n\r\n",
      "x,value\r0.5,-1e-3\r+2.,1.225E+01\r",
      "x;value\n0,5;-0,001\n2;12,25\n;\n",
      "x\tvalue\n0,5\t-1,0e-3\n2\t12,25\n",
      "  x (m)   value [Pa s]\n  0.5   -0.001\n  2 \t 12.25  \n",
      "\"x\",\"value\"\n\"0,5\",\"-0,001\"\n\"2\",\"12,25\"\n",
      "Value , note, X (m),\n-0.001, \"a, \"\"b\"\"\nc\", 0.5,\n12.25, well #3, 2,\n",
      "Survey of x, 2024\nExported;today\n\nx,value\n# first\n0.5,-0.001 # odd\n\n,\n2,12.25\n",
      "# x value\n0.5 -0.001\n2 12.25\n",
      "# value, x\nx,value\n0.5,-0.001\n2,12.25\n",
      "sep=;\nplace;reading\nx;value\nm;\260C\n0.5;-0.001\n2;12.25\n",
      "```csv\nx,value\n0.5,\342\210\2220.001\n2,\302\24012.25\n```\n",
      "x,value,remark\n0.5,-0.001\n2,12.25,dry\n",
  };
  App *app = test_app();
  for (int i = 0; i < COUNT_OF(FILES); i++) check(app, FILES[i], &PLAIN);
  assert_int_equal(app->warning_count, 0);
}

static void utf16_reads_in_both_orders_with_or_without_its_mark(void **state) {
  (void)state;
  static const char TEXT[] = "x\tvalue\r\n0.5\t-0.001\r\n2\t12.25\r\n";
  App *app = test_app();
  for (int big = 0; big < 2; big++) {
    unsigned char bytes[2 * sizeof TEXT] = {0};
    bytes[big] = 0xFF, bytes[!big] = 0xFE;
    for (size_t i = 0; TEXT[i]; i++) bytes[2 + (2 * i) + big] = (unsigned char)TEXT[i];
    check_bytes(app, bytes, sizeof bytes, &PLAIN);
    check_bytes(app, bytes + 2, sizeof bytes - 2, &PLAIN);
  }
  assert_null(input_decode(app, "PK\3\4\0\0", 6));
}

static void without_names_the_header_is_the_text_above_the_numbers(void **state) {
  (void)state;
  static const char *const FILES[] = {
      "0.5,-0.001\n2,12.25\n",
      "0,5 -0,001\n2 12,25\n",
      "0.5, -0.001\n2, 12.25\n",
      "Pump log\nYear,2024\n\nT;k\n(K);(W/m K)\n0,5;-0,001\n2;12,25\n",
  };
  App *app = test_app();
  for (int i = 0; i < COUNT_OF(FILES); i++) check(app, FILES[i], &(TableFormat){.required = ""});
}

static void columns_are_renamed_and_missing_rows_counted(void **state) {
  (void)state;
  const Renaming renamings[] = {{"x", "Easting (m)"}, {"value", "head"}};
  const char *const missing[] = {"-9999", "dry"};
  const TableFormat format = {"x value", renamings, 2, missing, 2};
  App *app = test_app();
  check(app,
        "Easting (m),x,HEAD [m]\n1,7,\n0.5,,-0.001\n1,7,NaN\n1,7,-9999.0\n1,7,Dry\n#N/A,7,1\n"
        "2,7,12.25\n",
        &format);
  assert_int_equal(app->warning_count, 1);
  assert_non_null(strstr(app->warnings[0], "skipped 5 of 7 rows"));
}

static void doubtful_files_name_the_row_and_the_cause(void **state) {
  (void)state;
  static const char *const CASES[][2] = {
      {"", "t.csv: the table is empty"},
      {"x,value\n", "t.csv:1: no rows"},
      {"1,2\n3,4\n", "needs a header"},
      {"title\nx,head\n1,2\n", "t.csv:2: no column 'value' among x, head"},
      {"x,value,value\n1,2,3\n", "columns 2 and 3 are both named 'value'"},
      {"x,value\n1,2\n0,5,1,5\n", "t.csv:3: the row has 4 cells, but the header has 2"},
      {"x,value,depth\n1,2,3\n1,3\n", "t.csv:3: the row has 2 cells"},
      {"x,value\n1,2\n1,about 2\n", "t.csv:3: 'about 2' in column 'value' is not a finite"},
      {"x,value\n1,inf\n", "not a finite number"},
      {"x,value\n1,1e999\n", "not a finite number"},
      {"x,value\n1,0x10\n", "not a finite number"},
      {"x,value\n1.5,\"1,234\"\n", "t.csv:2: '1,234' in column 'value' is ambiguous"},
      {"x;value\n1,5;1.234\n", "is ambiguous"},
      {"x;value\n1,5;1.234,5\n", "not a finite number"},
      {"x,value\n1,\"2\n3,4\n", "t.csv:2: a quote is not closed"},
      {"x,value\n1,NaN\n", "no row is complete"},
  };
  App *app = test_app();
  Sample sample;
  for (int i = 0; i < COUNT_OF(CASES); i++)
    assert_refused(app, load(app, CASES[i][0], &PLAIN, &sample), CASES[i][1]);
}

static void numbers_are_written_exactly(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int i = 0; i < 1000; i++) {
    const double number = test_random(&seed) / test_random(&seed);
    double back = 0;
    assert_true(number_parse(number_text(number).text, &back) && back == number);
  }
  assert_string_equal(number_text(0.1).text, "0.1");
}

INV_TEST_MAIN(cmocka_unit_test(ordinary_files_read_like_clean_ones),
              cmocka_unit_test(utf16_reads_in_both_orders_with_or_without_its_mark),
              cmocka_unit_test(without_names_the_header_is_the_text_above_the_numbers),
              cmocka_unit_test(columns_are_renamed_and_missing_rows_counted),
              cmocka_unit_test(doubtful_files_name_the_row_and_the_cause),
              cmocka_unit_test(numbers_are_written_exactly))
