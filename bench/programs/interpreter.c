/* Runs a script that recurses, sorts, matches and throws in Duktape. Usage: interpreter ROUNDS */
#include <duktape.h>
#include <stdio.h>
#include <stdlib.h>

static const char script[] = "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                             "function round() {\n"
                             "  var sum = fib(21), seed = 1, list = [], i;\n"
                             "  for (i = 0; i < 3000; i++) {\n"
                             "    seed = seed * 48271 % 2147483647;\n"
                             "    list.push({id: seed, name: 'item' + seed % 1000});\n"
                             "  }\n"
                             "  list.sort(function (a, b) { return a.id - b.id; });\n"
                             "  list = JSON.parse(JSON.stringify(list));\n"
                             "  list.forEach(function (item) {\n"
                             "    try {\n"
                             "      if (item.id % 8 === 0) throw new Error(item.name);\n"
                             "      sum += item.name.replace(/[0-4]+/g, '#').length;\n"
                             "    } catch (error) { sum += error.message.length; }\n"
                             "  });\n"
                             "  return sum;\n"
                             "}\n";

int main(int argc, char **argv)
{
    duk_context *context = duk_create_heap_default();
    double sum = 0;
    duk_eval_string_noresult(context, script);
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
        duk_eval_string(context, "round()");
        sum += duk_get_number(context, -1);
        duk_pop(context);
    }
    duk_destroy_heap(context);
    printf("%.0f\n", sum);
    return 0;
}
