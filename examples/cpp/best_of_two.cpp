// Certifies the better of two models from a stream of their errors.
#include <array>
#include <iostream>
#include <random>

#include <riskbound/riskbound.hpp>

int main() try {
  riskbound::LossSummary losses({"small", "large"}, {.loss = {.zero_one = true}});
  std::mt19937 random(0);
  for (int example = 0; example < 2000; ++example) {
    const std::array<bool, 2> wrong{random() % 100 < 12, random() % 100 < 8};
    losses.add(riskbound::Block::row_major(wrong.data(), 1, wrong.size()));
  }
  const riskbound::Certificate certificate = riskbound::certify(losses, {.delta = 0.01});
  std::cout << certificate.to_text();
  return riskbound::verify(certificate, losses).valid() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
