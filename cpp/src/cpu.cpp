#include <atomic>
#include <stdexcept>

#include "../kernels/table.hpp"
#include "face3dx/runtime.hpp"

namespace face3dx {
namespace {

struct Choice {
  const char* name;
  const kernels::Table* table;
};

std::vector<Choice> detect() {
  std::vector<Choice> choices = {{"baseline", &kernels::baseline}};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    choices.push_back({"avx2", &kernels::avx2});
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
      choices.push_back({"avx512", &kernels::avx512});
    }
  }
#endif
  return choices;
}

const std::vector<Choice>& choices() {
  static const std::vector<Choice> detected = detect();
  return detected;
}

std::atomic<const Choice*>& chosen() {
  static std::atomic<const Choice*> choice = &choices().back();
  return choice;
}

}  // namespace

const kernels::Table& kernels::active() { return *chosen().load()->table; }

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Choice& choice : choices()) names.push_back(choice.name);
  return names;
}

std::string instruction_set() { return chosen().load()->name; }

void use_instruction_set(const std::string& name) {
  for (const Choice& choice : choices()) {
    if (name == choice.name) return chosen().store(&choice);
  }
  throw std::invalid_argument("this CPU has no instruction set named " + name);
}

}  // namespace face3dx
