#include "server/storage/postgres_session.h"

#include <soci/postgresql/soci-postgresql.h>
#include <soci/soci.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <memory>

namespace diecast {
namespace {

namespace backend = soci::details;
namespace utf = boost::nowide::utf;
using Utf8 = utf::utf_traits<char>;

constexpr utf::code_point kFirstStandIn = 0x10fe00;

bool is_stand_in(utf::code_point code) {
  return code >= kFirstStandIn && code < kFirstStandIn + 256;
}

std::string with_stand_ins(const std::string& bytes) {
  const auto is_plain = [](unsigned char byte) { return byte != 0 && byte < 0x80; };
  auto at = std::ranges::find_if_not(bytes, is_plain);
  std::string text(bytes.begin(), at);
  while (at != bytes.end()) {
    auto next = at;
    const utf::code_point code = Utf8::decode(next, bytes.end());
    if (code == 0 || code == utf::illegal || code == utf::incomplete || is_stand_in(code)) {
      Utf8::encode(kFirstStandIn + static_cast<unsigned char>(*at++), std::back_inserter(text));
    } else {
      text.append(std::exchange(at, next), next);
    }
  }
  return text;
}

void resolve_stand_ins(std::string& text) {
  if (text.find("\xf4\x8f") == std::string::npos) return;
  std::string bytes;
  for (auto at = text.cbegin(); at != text.cend();) {
    const auto start = at;
    if (const utf::code_point code = Utf8::decode(at, text.cend()); is_stand_in(code)) {
      bytes += static_cast<char>(code - kFirstStandIn);
    } else {
      bytes.append(start, at);
    }
  }
  text = std::move(bytes);
}

class AnyBytesUse : public backend::standard_use_type_backend {
public:
  explicit AnyBytesUse(standard_use_type_backend* inner) : inner_(inner) {}

  void bind_by_pos(int& position, void* data, backend::exchange_type type, bool read_only) override {
    inner_->bind_by_pos(position, divert(data, type), type, read_only);
  }
  void bind_by_name(const std::string& name, void* data, backend::exchange_type type, bool read_only) override {
    inner_->bind_by_name(name, divert(data, type), type, read_only);
  }
  void pre_use(const soci::indicator* indicator) override {
    if (bytes_ != nullptr) text_ = with_stand_ins(*bytes_);
    inner_->pre_use(indicator);
  }
  void post_use(bool got_data, soci::indicator* indicator) override { inner_->post_use(got_data, indicator); }
  void clean_up() override { inner_->clean_up(); }

private:
  void* divert(void* data, backend::exchange_type type) {
    if (type != backend::x_stdstring) return data;
    bytes_ = static_cast<const std::string*>(data);
    return &text_;
  }

  std::unique_ptr<standard_use_type_backend> inner_;
  const std::string* bytes_ = nullptr;
  std::string text_;
};

class AnyBytesInto : public backend::standard_into_type_backend {
public:
  explicit AnyBytesInto(standard_into_type_backend* inner) : inner_(inner) {}

  void define_by_pos(int& position, void* data, backend::exchange_type type) override {
    if (type == backend::x_stdstring) text_ = static_cast<std::string*>(data);
    inner_->define_by_pos(position, data, type);
  }
  void pre_fetch() override { inner_->pre_fetch(); }
  void post_fetch(bool got_data, bool from_fetch, soci::indicator* indicator) override {
    inner_->post_fetch(got_data, from_fetch, indicator);
    if (got_data && text_ != nullptr && (indicator == nullptr || *indicator == soci::i_ok)) resolve_stand_ins(*text_);
  }
  void clean_up() override { inner_->clean_up(); }

private:
  std::unique_ptr<standard_into_type_backend> inner_;
  std::string* text_ = nullptr;
};

class AnyBytesStatement : public backend::statement_backend {
public:
  AnyBytesStatement(statement_backend* inner, const std::function<void()>& before) : inner_(inner), before_(before) {}

  AnyBytesInto* make_into_type_backend() override { return new AnyBytesInto(inner_->make_into_type_backend()); }
  AnyBytesUse* make_use_type_backend() override { return new AnyBytesUse(inner_->make_use_type_backend()); }
  backend::vector_into_type_backend* make_vector_into_type_backend() override { throw soci::soci_error(kNoVectors); }
  backend::vector_use_type_backend* make_vector_use_type_backend() override { throw soci::soci_error(kNoVectors); }

  exec_fetch_result execute(int rows) override {
    before_();
    return inner_->execute(rows);
  }

  void alloc() override { inner_->alloc(); }
  void clean_up() override { inner_->clean_up(); }
  void prepare(const std::string& query, backend::statement_type type) override { inner_->prepare(query, type); }
  exec_fetch_result fetch(int rows) override { return inner_->fetch(rows); }
  long long get_affected_rows() override { return inner_->get_affected_rows(); }
  int get_number_of_rows() override { return inner_->get_number_of_rows(); }
  std::string get_parameter_name(int index) const override { return inner_->get_parameter_name(index); }
  std::string rewrite_for_procedure_call(const std::string& query) override {
    return inner_->rewrite_for_procedure_call(query);
  }
  int prepare_for_describe() override { return inner_->prepare_for_describe(); }
  void describe_column(int column, soci::data_type& type, std::string& name) override {
    inner_->describe_column(column, type, name);
  }

private:
  static constexpr const char* kNoVectors = "a vector cannot be bound";

  std::unique_ptr<statement_backend> inner_;
  const std::function<void()>& before_;
};

class AnyBytesSession : public backend::session_backend {
public:
  explicit AnyBytesSession(session_backend* wrapped) : inner(wrapped) {}

  AnyBytesStatement* make_statement_backend() override {
    return new AnyBytesStatement(inner->make_statement_backend(), before_statement);
  }

  bool is_connected() override { return inner->is_connected(); }
  void begin() override { inner->begin(); }
  void commit() override { inner->commit(); }
  void rollback() override { inner->rollback(); }
  std::string get_dummy_from_table() const override { return inner->get_dummy_from_table(); }
  std::string get_backend_name() const override { return inner->get_backend_name(); }
  backend::rowid_backend* make_rowid_backend() override { return inner->make_rowid_backend(); }
  backend::blob_backend* make_blob_backend() override { return inner->make_blob_backend(); }

  std::unique_ptr<session_backend> inner;
  std::function<void()> before_statement;
};

struct AnyBytesFactory : soci::backend_factory {
  AnyBytesSession* make_session(const soci::connection_parameters& parameters) const override {
    return new AnyBytesSession(soci::factory_postgresql()->make_session(parameters));
  }
};

}  // namespace

PGconn* open_postgres_session(soci::session& sql, const std::string& url, std::function<void()> before_statement) {
  static const AnyBytesFactory factory;
  sql.open(factory, url);
  auto& session = static_cast<AnyBytesSession&>(*sql.get_backend());
  session.before_statement = std::move(before_statement);
  return static_cast<soci::postgresql_session_backend&>(*session.inner).conn_;
}

}  // namespace diecast
