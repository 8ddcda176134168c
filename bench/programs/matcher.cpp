/* Indexes log lines with std::regex and std::map. Usage: matcher ROUNDS */
#include <cstdio>
#include <map>
#include <regex>
#include <string>
#include <vector>

static std::vector<std::string> make_lines()
{
    enum { LINES = 2000 };
    std::vector<std::string> lines(LINES);
    unsigned state = 1;
    for (std::string &line : lines) {
        state = state * 1664525u + 1013904223u;
        line = "10.0." + std::to_string(state >> 24) + ".7 " + (state & 256 ? "GET" : "POST") +
               " /shop/item" + std::to_string(state % 389) + "?page=" + std::to_string(state % 7) +
               " " + std::to_string(state % 9973);
    }
    return lines;
}

int main(int argc, char **argv)
try {
    const std::vector<std::string> lines = make_lines();
    const std::regex request(R"((GET|POST) ([a-z0-9/]+)(\?\S*)? (\d+)$)");
    size_t sum = 0;
    for (long round = argc > 1 ? std::stol(argv[1]) : 1; round > 0; round--) {
        std::map<std::string, std::vector<long>> sizes;
        std::smatch match;
        for (const std::string &line : lines)
            if (std::regex_search(line, match, request))
                sizes[match[2]].push_back(std::stol(match[4]));
        for (auto &page : sizes) {
            std::sort(page.second.begin(), page.second.end());
            sum += page.first.size() * static_cast<size_t>(page.second.front());
        }
    }
    std::printf("%zu\n", sum);
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
