// C++ with many calls to decide on.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

std::vector<std::pair<int, std::string>> by_frequency(const std::vector<std::string> &words) {
  std::map<std::string, int> counts;
  for (const std::string &word : words) counts[word]++;
  std::vector<std::pair<int, std::string>> ranked;
  ranked.reserve(counts.size());
  for (const auto &[word, count] : counts) ranked.emplace_back(count, word);
  std::sort(ranked.rbegin(), ranked.rend());
  return ranked;
}
