// time_product EIGEN_PORTABLE EIGEN_NATIVE OPENBLAS MKL: times core/base/product.h and those four shared libraries on
// one thread, on the shapes that Ballast uses. Prints a line for each shape, with tabs between its use, its shape, and
// the microseconds that the kernel and each library take.

#include <algorithm>
#include <cmath>
#include <ctime>
#include <format>
#include <functional>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <dlfcn.h>

#include "core/base/product.h"
#include "core/base/random.h"

namespace ballast {
namespace {

using Work = std::function<void()>;
/// The ways in which one contender can do the work. Its time is that of its fastest.
using Ways = std::vector<Work>;

// CBLAS's enumerations.
constexpr int kRowMajor = 101;
constexpr int kNoTranspose = 111;
constexpr int kTranspose = 112;
constexpr int kLower = 122;

class Library {
 public:
  explicit Library(const char* path) : handle_(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  template <class... Arguments>
  [[nodiscard]] auto function(const char* name) const {
    void* found = dlsym(handle_, name);
    if (found == nullptr) throw std::runtime_error(dlerror());
    return reinterpret_cast<void (*)(Arguments...)>(found);
  }

 private:
  void* handle_;
};

struct Libraries {
  std::vector<Library> eigen;
  std::vector<Library> blas;
};

template <class T>
Work by_eigen(const Library& eigen, const Product<T>& product) {
  const auto run =
      eigen.function<const Product<T>&>(std::is_same_v<T, float> ? "eigen_multiply_floats" : "eigen_multiply_doubles");
  return [=] { run(product); };
}

template <class T>
Ways by_blas(const Library& blas, const Product<T>& p) {
  constexpr bool kSingle = std::is_same_v<T, float>;
  const auto gemm = blas.function<int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int>(
      kSingle ? "cblas_sgemm" : "cblas_dgemm");
  const auto gemv = blas.function<int, int, int, int, T, const T*, int, const T*, int, T, T*, int>(
      kSingle ? "cblas_sgemv" : "cblas_dgemv");
  const T alpha = p.update == Update::subtract ? -1 : 1;
  const T beta = p.update == Update::assign ? 0 : 1;
  const bool transposed = p.a_depth_step != 1;
  Ways ways = {[=] {
    gemm(kRowMajor, transposed ? kTranspose : kNoTranspose, kNoTranspose, p.rows, p.columns, p.depth, alpha, p.a,
         transposed ? p.a_depth_step : p.a_row_step, p.b, p.b_step, beta, p.c, p.c_step);
  }};
  if (p.rows == 1) {
    ways.emplace_back([=] {
      gemv(kRowMajor, kTranspose, p.depth, p.columns, alpha, p.b, p.b_step, p.a, p.a_depth_step, beta, p.c, 1);
    });
  }
  return ways;
}

/// The thread's own processor time, which other programs on the machine disturb less than they do the wall clock.
double seconds_for(const Work& work, int calls) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const double start = now();
  for (int i = 0; i < calls; ++i) work();
  return (now() - start) / calls;
}

/// Checks that every way leaves the same `result` as the first, and prints each contender's best time. The contenders
/// take turns in every round, so that a slow spell of the machine falls on all of them.
template <class T>
void compare(const std::string& label, const std::vector<Ways>& contenders, std::vector<T>& result) {
  constexpr int kRounds = 25;
  constexpr double kSecondsPerTurn = 5e-4;
  const T tolerance = std::is_same_v<T, float> ? 1e-3 : 1e-10;
  std::vector<T> expected;
  for (const Ways& ways : contenders) {
    for (const Work& work : ways) {
      std::ranges::fill(result, 1);
      work();
      if (expected.empty()) expected = result;
      if (!std::ranges::equal(result, expected, [&](T a, T b) { return std::abs(a - b) <= tolerance; })) {
        throw std::runtime_error("the results differ for " + label);
      }
    }
  }
  const int calls = 1 + static_cast<int>(kSecondsPerTurn / seconds_for(contenders.front().front(), 20));
  std::vector<double> best(contenders.size(), INFINITY);
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      for (const Work& work : contenders[i]) best[i] = std::min(best[i], seconds_for(work, calls));
    }
  }
  std::cout << label;
  for (const double seconds : best) std::cout << '\t' << 1e6 * seconds;
  std::cout << '\n' << std::flush;
}

template <class T>
std::vector<T> random_values(Index count, Random& random) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.uniform(-1, 1));
  return values;
}

struct Shape {
  const char* use;
  Index rows;
  Index columns;
  Index depth;
  Update update = Update::assign;  ///< Wherever Ballast adds or subtracts a product, its A is stored transposed.
};

template <class T>
void time_product(const Shape& shape, const Libraries& libraries) {
  Random random(1);
  const auto [use, rows, columns, depth, update] = shape;
  const std::vector<T> a = random_values<T>(rows * depth, random);
  const std::vector<T> b = random_values<T>(depth * columns, random);
  std::vector<T> c(rows * columns);
  const bool transposed = update != Update::assign && rows > 1;
  const Product<T> product{
      rows,    columns,  depth,   a.data(), transposed ? 1 : depth, transposed ? rows : 1, b.data(),
      columns, c.data(), columns, update};
  std::vector<Ways> contenders = {{[&] { multiply(product); }}};
  for (const Library& eigen : libraries.eigen) contenders.push_back({by_eigen(eigen, product)});
  for (const Library& blas : libraries.blas) contenders.push_back(by_blas(blas, product));
  compare(std::format("{}\t{} × {} × {}", use, rows, columns, depth), contenders, c);
}

/// A library needs the rows weighted first. It then computes one triangle, or the whole square if that is faster.
void time_gram(Index days, Index assets, const Libraries& libraries) {
  Random random(1);
  const std::vector<double> x = random_values<double>(days * assets, random);
  std::vector<double> weights(days);
  std::vector<double> roots(days);
  for (Index t = 0; t < days; ++t) roots[t] = std::sqrt(weights[t] = random.uniform());
  std::vector<double> scaled(x.size());
  std::vector<double> gram(assets * assets);
  const auto weighted = [&](const Work& lower_triangle) -> Work {
    return [&, lower_triangle] {
      for (Index t = 0; t < days; ++t) {
        const double root = roots[t];
        for (Index i = t * assets; i < (t + 1) * assets; ++i) scaled[i] = root * x[i];
      }
      lower_triangle();
      for (Index i = 0; i < assets; ++i) {
        for (Index j = 0; j < i; ++j) gram[j * assets + i] = gram[i * assets + j];
      }
    };
  };
  const Product<double> square{assets, assets,        days,   scaled.data(), 1,
                               assets, scaled.data(), assets, gram.data(),   assets};
  std::vector<Ways> contenders = {{[&] { weighted_gram(x.data(), weights.data(), days, assets, gram.data()); }}};
  for (const Library& eigen : libraries.eigen) {
    const auto lower = eigen.function<const double*, const double*, Index, Index, double*>("eigen_lower_product");
    contenders.push_back(
        {weighted(by_eigen(eigen, square)), weighted([=] { lower(square.a, square.b, days, assets, square.c); })});
  }
  for (const Library& blas : libraries.blas) {
    const auto syrk =
        blas.function<int, int, int, int, int, double, const double*, int, double, double*, int>("cblas_dsyrk");
    contenders.push_back({weighted(by_blas(blas, square).front()), weighted([=] {
                            syrk(kRowMajor, kLower, kTranspose, assets, days, 1, square.a, assets, 0, square.c, assets);
                          })});
  }
  compare(std::format("covariance\t{} × {} × {}", assets, assets, days), contenders, gram);
}

void time_all(const Libraries& libraries) {
  // A block's layers take up to 96 rows at a time; an agent's batch has 20, and a decision one for each asset.
  for (const Shape& shape : std::vector<Shape>{{"network layer", 96, 64, 64},
                                               {"network layer", 96, 240, 120},
                                               {"network layer", 96, 1595, 120},
                                               {"network layer", 20, 64, 64},
                                               {"network layer", 10, 64, 70},
                                               {"network layer", 1, 64, 130},
                                               {"network gradient", 64, 64, 96, Update::add},
                                               {"network gradient", 120, 240, 96, Update::add},
                                               {"network gradient", 64, 64, 20, Update::add},
                                               {"GRU step", 40, 192, 64},
                                               {"GRU step", 1, 48, 16}}) {
    time_product<float>(shape, libraries);
  }
  for (const Index assets : {10, 100, 374}) time_gram(1024, assets, libraries);
  for (const Shape& shape : std::vector<Shape>{{"features", 13, 10, 1024},
                                               {"features", 13, 374, 1024},
                                               {"features", 5, 10, 2048},
                                               {"Cholesky panel", 24, 52, 48, Update::subtract},
                                               {"Cholesky panel", 24, 182, 192, Update::subtract},
                                               {"Cholesky column", 1, 5, 5, Update::subtract},
                                               {"Cholesky column", 1, 182, 12, Update::subtract},
                                               {"matrix-vector", 1, 10, 10},
                                               {"matrix-vector", 1, 100, 100},
                                               {"matrix-vector", 1, 374, 374},
                                               {"bootstrap", 60, 800, 93},
                                               {"bootstrap", 60, 93, 800}}) {
    time_product<double>(shape, libraries);
  }
}

}  // namespace
}  // namespace ballast

int main(int argc, char** argv) try {
  using ballast::Library;
  if (argc != 5) throw std::runtime_error("usage: time_product EIGEN_PORTABLE EIGEN_NATIVE OPENBLAS MKL");
  const ballast::Libraries libraries{{Library(argv[1]), Library(argv[2])}, {Library(argv[3]), Library(argv[4])}};
  libraries.blas[0].function<int>("openblas_set_num_threads")(1);
  libraries.blas[1].function<int>("MKL_Set_Num_Threads")(1);
  ballast::time_all(libraries);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
