#pragma once

#include <string>

namespace diecast {

/// What the server shares with another program, such as a scraper of metrics.
class SharedSecret {
public:
  /// Takes the file's one line, without blanks or a byte order mark around it. Throws `InputError`, which names
  /// `option`, unless that has enough characters and can travel in a header.
  SharedSecret(const std::string& option, const std::string& file);

  /// The same for the value of an environment variable, or whatever else `source` names.
  static SharedSecret in_text(const std::string& source, std::string text);

  /// The time that this takes says nothing about the secret.
  [[nodiscard]] bool matches(const std::string& offered) const;

private:
  SharedSecret() = default;

  std::string hash_;
};

}  // namespace diecast
