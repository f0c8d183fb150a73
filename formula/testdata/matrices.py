"""Write matrices.json: a small table, and what R's model.matrix makes of it.

For a formula with a basis it also holds the columns on new rows, at 1.5 * x + 0.1 and z + 1.

Usage: python matrices.py [number of random formulas], with Rscript and jsonlite on the path.
"""

import json
import random
import subprocess
import sys
from pathlib import Path

FORMULAS = [
    "1",
    "x",
    "x + z",
    "0 + x",
    "x - 1",
    "-1 + x + 1",
    "x:z",
    "x * z",
    "a",
    "0 + a",
    "0 + a + b",
    "0 + x + a",
    "a * b",
    "b:a + a",
    "a:b",
    "0 + a:b",
    "0 + a * b",
    "a:x",
    "x + a:x",
    "a + a:x",
    "0 + a:x + b",
    "a * b * x",
    "a * b * g - a:b:g",
    "a * b - a",
    "a / b",
    "a / x",
    "(a + b) / x",
    "a / b / g",
    "(a + b + x)^2",
    "(a + b + x + z)^3 - a:b",
    "(a + b):(x + z)",
    "x:a + a:b",
    "z:x + x + z + x:z",
    "factor(k)",
    "factor(k) * x",
    'factor(a, levels = c("red", "blue", "green")) + x',
    "log(z) + sqrt(z) + exp(x)",
    "log(z + 1) * b",
    "log2(z) + log10(z) + log1p(z) + abs(x) + sin(x) + cos(x)",
    "scale(x) * scale(log(z))",
    "x + I(x^2) + I(-x^2 / 2 + 3 * z - 2^-z^2)",
    "I(x - z - k) + I(x / z / k) + I((x + 1) * z)",
    "I(x > 0) + I(k == 2)",
    "x + offset(log(z))",
    "`unit price` * 地域",
    ".",
    ". - k - a + x:b",
    "z:I(x > 0)",
    "0 + I(x > 0) + a",
    "I(x > 0) * a + I(x > 0):z",
    'I(a == "red" | x > 1 & !(b != "no")) + I(k %in% c(1, 10)) + I(a %in% c("red", "blue")):x + I(k %in% 1:2)',
    'ifelse(x > 0, log(x), -z) + ifelse(x > 0, "up", a) + factor(z > 2)',
    'relevel(factor(a), ref = "red") * x + relevel(factor(k), "10")',
    "poly(x, 3) + poly(z, degree = 2, raw = TRUE) + poly(k)",
    "poly(x, 2) * a",
    "poly(x, 2):poly(z, 2)",
    "bs(x) + bs(z, df = 6)",
    "bs(x, knots = c(-1, 0.5), degree = 2, intercept = TRUE) + bs(z, 3, degree = 1)",
    "bs(x, df = 5, Boundary.knots = c(-2, 1.5))",
    "ns(x) + ns(z, 2) + ns(log(z), df = 4):b",
    "ns(x, df = 3, intercept = TRUE) + ns(z, intercept = TRUE, knots = 2)",
    "ns(x, knots = c(-1, 0), Boundary.knots = c(-2, 1.5)) + ns(z, 3, Boundary.knots = c(1, 3))",
]

R_PROGRAM = """
library(splines)
input <- jsonlite::fromJSON(file("stdin"))
data <- as.data.frame(c(input$numbers, input$words), check.names = FALSE)
matrices <- lapply(input$formulas, function(text) {
  frame <- suppressWarnings(model.frame(as.formula(text), data))
  matrix <- model.matrix(terms(frame), frame)
  case <- list(formula = jsonlite::unbox(text), names = as.character(colnames(matrix)), columns = unname(t(matrix)))
  if (grepl("\\\\b(poly|bs|ns)[(]", text)) {
    case$moved <- unname(t(suppressWarnings(model.matrix(terms(frame), transform(data, x = 1.5 * x + 0.1, z = z + 1)))))
  }
  case
})
cat(jsonlite::toJSON(matrices, digits = I(13)))
"""


def random_formula(rng: random.Random, depth: int) -> str:
    """Join distinct variables with random operators."""

    def join(names: list[str]) -> str:
        if len(names) == 1:
            return names[0]
        cut = rng.randrange(1, len(names))
        return f"({join(names[:cut])} {rng.choice('++:*/')} {join(names[cut:])})"

    parts = [join(rng.sample(["a", "b", "g", "x", "k"], rng.randint(1, depth))) for _ in range(rng.randint(1, 3))]
    return " + ".join(parts) + rng.choice(["", "", " - 1", " - a", " - b:x + 0"])


def main() -> None:
    rng = random.Random(1)
    rows = range(12)
    numbers = {
        "y": [rng.randint(0, 99) / 10 for _ in rows],
        "x": [rng.randint(-30, 30) / 10 for _ in rows],
        "z": [rng.randint(1, 40) / 10 for _ in rows],
        "k": [[10, 2, 1][i * 3 // 12] for i in rows],
        "unit price": [rng.randint(1, 9) for _ in rows],
    }
    words = {
        "a": [["red", "green", "blue"][i % 3] for i in rows],
        "b": [["yes", "no"][i % 2] for i in rows],
        "g": [["p", "q"][i // 2 % 2] for i in rows],
        "地域": [rng.choice(["east", "west"]) for _ in rows],
    }
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    formulas = ["y ~ " + right for right in FORMULAS + [random_formula(rng, 3) for _ in range(count)]]
    request = json.dumps({"numbers": numbers, "words": words, "formulas": formulas})
    answer = subprocess.run(
        ["Rscript", "-e", R_PROGRAM], input=request, stdout=subprocess.PIPE, encoding="utf-8", check=True
    )
    cases = ",\n".join(json.dumps(case, ensure_ascii=False, separators=(",", ":")) for case in json.loads(answer.stdout))
    table = [{"name": k, "numbers": v} for k, v in numbers.items()] + [{"name": k, "words": v} for k, v in words.items()]
    text = f'{{"table": {json.dumps(table, ensure_ascii=False)},\n"cases": [\n{cases}\n]}}\n'
    Path(__file__).with_name("matrices.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
