/* Parses JSON documents with nlohmann::json, and every fourth throws. Usage: parser ROUNDS */
#include <nlohmann/json.hpp>

#include <cstdio>
#include <string>

static std::string make_document(int number)
{
    nlohmann::json orders = nlohmann::json::array();
    for (int i = 0; i < 8; i++)
        orders.push_back({{"id", number * 8 + i},
                          {"customer", "customer " + std::to_string(number % 97)},
                          {"price", 0.25 * (number + i)},
                          {"tags", {"new", "paid", i % 2 == 0}}});
    std::string text = orders.dump();
    return number % 4 == 0 ? text.substr(0, text.size() / 2) : text;
}

static long add_ids(const std::string &document)
{
    long sum = 0;
    try {
        for (const auto &order : nlohmann::json::parse(document))
            sum += order.at("id").get<long>();
    } catch (const nlohmann::json::parse_error &error) {
        sum += static_cast<long>(error.byte);
    }
    return sum;
}

int main(int argc, char **argv)
try {
    enum { DOCUMENTS = 200, PASSES = 10 };
    std::vector<std::string> documents(DOCUMENTS);
    for (int i = 0; i < DOCUMENTS; i++)
        documents[i] = make_document(i);
    long sum = 0;
    for (long pass = PASSES * (argc > 1 ? std::stol(argv[1]) : 1); pass > 0; pass--)
        for (const auto &document : documents)
            sum += add_ids(document);
    std::printf("%ld\n", sum);
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
