// Which instruction set the kernels use, and how a long call is interrupted.
#pragma once

#include <string>
#include <vector>

namespace face3dx {

// Those that this CPU can run, slowest first. The last is used unless another is chosen.
std::vector<std::string> instruction_sets();
std::string instruction_set();
void use_instruction_set(const std::string& name);  // throws std::invalid_argument

// `check` runs on the calling thread some twenty times a second, and throws to stop the call.
void set_interrupt_check(void (*check)());

}  // namespace face3dx
