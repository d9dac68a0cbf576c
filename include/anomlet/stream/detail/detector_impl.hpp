#pragma once

#include <anomlet/stream/detector.hpp>
#include <anomlet/stream/engine.hpp>
#include <anomlet/stream/session.hpp>
#include <anomlet/stream/trainer.hpp>
#include <anomlet/stream/write_control/gate.hpp>
#include <anomlet/stream/write_control/influence.hpp>

namespace anomlet::stream::detail {

/// An `any_policy` hides that its policy is an `order_free_policy`, so this says it again.
struct known_order_free {
  static constexpr bool order_free = true;
  const std::variant_alternative_t<1, any_policy>* policy;
  bool operator()(const write_features& features) const { return (*policy)(features); }
};

template <backend B, memory_network<B> Net>
class cursor_impl final : public cursor {
 public:
  cursor_impl(const Net& net, memory_rules rules, B device) : model_(net, rules, std::move(device)) {}

  void advance(events next) override { fast_forward(model_, state_, next); }

  trajectory run(events next, const any_policy& policy, with_previews previews, const on_progress& progress) override {
    auto copy = model_.snapshot(state_);
    if (const auto* const erased = std::get_if<1>(&policy);
        erased && (erased->target<gate>() || erased->target<skip_above>()))
      return stream::run(model_, copy, next, known_order_free{erased}, previews, progress);
    return std::visit([&](const auto& decide) { return stream::run(model_, copy, next, decide, previews, progress); },
                      policy);
  }

  std::vector<write_label> label(events next, const replay_options& options, const on_progress& progress) override {
    auto copy = model_.snapshot(state_);
    return label_writes(model_, copy, next, options, progress);
  }

 private:
  engine<B, Net> model_;
  typename engine<B, Net>::state state_ = model_.start();
};

template <backend B, memory_network<B> Net>
class trainer_impl final : public any_trainer {
 public:
  trainer_impl(Net& net, memory_rules rules, const training_options& options, B forward, B backward)
      : trainer_(net, rules, options, std::move(forward), std::move(backward)) {}

  double epoch(events training, const std::function<void(index_t, double)>& progress) override {
    return trainer_.epoch(training, progress);
  }
  [[nodiscard]] training_position position() const override { return trainer_.position(); }
  std::vector<named_array<float>> optimiser_state(const std::string& prefix) override {
    return nn::state_dict<B>(trainer_, {{"", prefix}});
  }

 private:
  trainer<B, Net> trainer_;
};

template <backend B, memory_network<B> Net>
class session_impl final : public any_session {
 public:
  session_impl(Net& net, memory_rules rules, B device) : session_(net, rules, {}, std::move(device)) {}

  double operator()(std::string_view source, std::string_view target, double time,
                    std::span<const float> features) override {
    return session_(source, target, time, features).logit;
  }
  [[nodiscard]] std::optional<double> latest() const override { return session_.latest(); }
  saved_state save() override { return session_.save(); }
  void restore(const saved_state& saved) override { session_.restore(saved); }

 private:
  session<B, Net> session_;
};

template <backend B, memory_network<B> Net>
class detector_impl final : public detector {
 public:
  detector_impl(Net net, memory_rules rules, int threads, nn::renames renames, std::string precision)
      : net_(std::move(net)),
        rules_(rules),
        threads_(threads),
        renames_(std::move(renames)),
        precision_(std::move(precision)) {}

  std::vector<named_array<float>> weights() override {
    std::vector<named_array<float>> arrays;
    for (const auto& exact : nn::state_dict<B>(net_, renames_)) {
      const auto read = [from = exact.read] {
        const auto values = from();
        return std::vector<float>(values.begin(), values.end());
      };
      const auto write = [to = exact.write](std::span<const float> values) {
        to(std::vector<typename B::scalar>(values.begin(), values.end()));
      };
      arrays.push_back({exact.name, exact.extents, read, write});
    }
    return arrays;
  }

  std::vector<named_array<float>> head_weights() override {
    const std::vector<named_array<float>> all = weights();
    std::vector<named_array<float>> head;
    for (std::size_t i = 0; const nn::named_parameter<B>& each : nn::named_parameters<B>(net_)) {
      if (each.name.starts_with("head.")) head.push_back(all[i]);
      ++i;
    }
    require(!head.empty(), "the model's visit() must list the layers of its head under the name \"head\"");
    return head;
  }

  [[nodiscard]] grouping groups() const override { return rules_.groups; }

  [[nodiscard]] std::unique_ptr<cursor> open_cursor() const override {
    return std::make_unique<cursor_impl<B, Net>>(net_, rules_, device());
  }

  std::unique_ptr<any_session> open_session() override {
    // With a stream each, sessions on different threads do not wait for one another.
    if constexpr (is_float32) return std::make_unique<session_impl<B, Net>>(net_, rules_, fork_device(home_, threads_));
    fail("live sessions need a float32 back end");
  }

  std::unique_ptr<any_trainer> start_training([[maybe_unused]] const training_options& options) override {
    if constexpr (is_float32) return std::make_unique<trainer_impl<B, Net>>(net_, rules_, options, device(), device());
    fail("training needs a float32 back end");
  }

  [[nodiscard]] std::vector<double> estimate_utilities([[maybe_unused]] events all, [[maybe_unused]] index_t first,
                                                       [[maybe_unused]] const risk& loss) const override {
    if constexpr (is_float32) return influence<B, Net>(net_, rules_, device(), device())(all, first, loss);
    fail("utilities are estimated on a float32 back end");
  }

 private:
  // Programs use double only for exact replay, so its gradients are not compiled.
  static constexpr bool is_float32 = std::same_as<typename B::scalar, float>;

  [[nodiscard]] B device() const {
    return made_on(home_, [&] { return make_device<B>(threads_, precision_); });
  }

  Net net_;
  memory_rules rules_;
  int threads_;
  nn::renames renames_;
  std::string precision_;
  B home_ =
      make_device<B>(threads_, precision_);  // on the network's GPU, which a later caller's thread may not have current
};

}  // namespace anomlet::stream::detail
