//! Typical bugs, each one edit to a right program.

use crate::support::{Folder, has};

/// The text to replace, its replacement, text on the line to be named, and the cause to be given.
type Bug = (&'static str, &'static str, &'static str, &'static str);

/// Every program prints the sum, the mean and the greatest common divisor of the numbers.
fn check(tool: &str, extension: &str, right: &str, bugs: &[Bug]) {
    if !has(tool) {
        return;
    }
    let folder = Folder::new();
    let input = "4\n2000000000 2000000000 1000000000 0\n";
    folder.case("suite/1", input, "5000000000 1250000000 1000000000\n");
    folder.case("mistaken/1", input, "0\n");
    let limits = ["-t", "10", "-m", "128"];
    let mut misses = Vec::new();
    for (index, (old, new, line, cause)) in bugs.iter().enumerate() {
        let (name, source) = (format!("bug{index}.{extension}"), right.replacen(old, new, 1));
        folder.write(&name, &source);
        let limits = if cause.contains("time goes") { ["-t", "0.4", "-m", "128"] } else { limits };
        let said = folder.judge(&[&["suite", &name], &limits[..]].concat());
        let message = said.exits(1).of_cases("message").remove(0);
        let (at, quoted) = source.lines().enumerate().find(|it| it.1.contains(line)).unwrap();
        // The first line that it names must be the right one.
        let mut named = message.lines().skip(1).skip_while(|it| !it.starts_with(&name));
        let is_right =
            |it: &str| it.starts_with(&format!("{name}:{}: ", at + 1)) && it.contains(cause);
        if !named.next().is_some_and(is_right) || named.next().map(str::trim) != Some(quoted.trim())
        {
            misses.push(format!("{name}:{}, {new}\n{message}", at + 1));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n\n"));
    // A right program has no diagnosis, even where a mistaken answer makes it fail.
    let name = format!("right.{extension}");
    folder.write(&name, right);
    for (suite, verdict) in [("suite", "AC"), ("mistaken", "WA")] {
        let said = folder.judge(&[&[suite, &name], &limits[..]].concat());
        said.gives(verdict).never_says(&format!("{name}:")).never_says("diagnosed");
    }
}

#[test]
fn in_c() {
    let right = r#"#include <stdio.h>
#include <stdlib.h>
int gcd(int a, int b) {
    if (b == 0) return a;
    return gcd(b, a % b);
}
int main(void) {
    int n = 0, divisor = 0;
    scanf("%d", &n);
    int *numbers = malloc(n * sizeof(int));
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        scanf("%d", &numbers[i]);
        sum += numbers[i];
    }
    int next = 0;
    while (next < n) divisor = gcd(divisor, numbers[next++]);
    long long mean = sum / n;
    printf("%lld %lld %d\n", (long long)sum, mean, divisor);
    return 0;
}
"#;
    let bugs = [
        ("i < n; i++", "i < n; i--", "&numbers[i]", "out of range"),
        ("*numbers = malloc(n * sizeof(int))", "*numbers = NULL", "&numbers[i]", "null"),
        ("int next = 0;", "int next = 0; free(numbers);", "while", "after it was freed"),
        ("long long sum", "int sum", "sum +=", "signed integer overflow"),
        ("sum / n", "sum / numbers[n - 1]", "mean =", "division by zero"),
        ("if (b == 0)", "if (a == 0 && b == 0)", "return gcd", "division by zero"),
        ("&n)", "n)", "\", n)", "invalid pointer"),
        ("= gcd(divisor, numbers[next++])", "^= numbers[next]", "while", "the time goes here"),
        ("sum / n", "sum; if (n = 1) mean /= n", "mean =", "assignment used as truth value"),
    ];
    check("gcc", "c", right, &bugs);
}

/// Which line of a loop has the most samples differs between processors, so any of them is right.
#[test]
fn a_loop_whose_time_is_spread_over_many_lines_is_found() {
    if !has("gcc") {
        return;
    }
    let folder = Folder::new();
    folder.case("suite/1", "", "1\n");
    let body = "x = x % y + 7;\n".repeat(30);
    folder.write(
        "a.c",
        format!("volatile int x, y = 9;\nint main(void) {{\nfor (;;) {{\n{body}}}}}\n"),
    );
    let message = folder.judge(&["suite", "a.c", "-t", "0.4"]).gives("TLE").of_cases("message");
    assert!(message[0].contains("of 32 samples\n    x = x % y + 7;"), "{message:?}");
}

#[test]
fn in_cpp() {
    let right = r#"#include <cstdio>
#include <vector>
int gcd(int a, int b) {
    if (b == 0) return a;
    return gcd(b, a % b);
}
long long total(const std::vector<int> &numbers, int count) {
    if (count == 0) return 0;
    long long rest = total(numbers, count - 1);
    return rest + numbers[count - 1];
}
int main() {
    int n = 0, divisor = 0;
    scanf("%d", &n);
    std::vector<int> numbers(n);
    for (int i = 0; i < n; i++) {
        scanf("%d", &numbers[i]);
        divisor = gcd(divisor, numbers.at(i));
    }
    long long sum = total(numbers, n);
    printf("%lld %lld %d\n", sum, sum / n, divisor);
}
"#;
    let bugs = [
        ("numbers(n);", "numbers;", "&numbers[i]", "an index is out of range"),
        (
            "rest + numbers[count - 1]",
            "rest + numbers[count]",
            "rest +",
            "an index is out of range",
        ),
        ("at(i)", "at(i + 1)", ".at(", "uncaught exception 'std::out_of_range'"),
        ("total(numbers, count - 1)", "total(numbers, count)", "rest =", "recursion is endless"),
        ("return gcd(", "gcd(", "int gcd", "ends without returning a value"),
    ];
    check("g++", "cpp", right, &bugs);
}

#[test]
fn in_rust() {
    let right = r#"fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let words = text.split_whitespace().skip(1);
    let numbers: Vec<i32> = words.map(|word| word.parse().unwrap()).collect();
    let sum = numbers.iter().map(|&it| it as i64).sum::<i64>();
    let mut divisor = 0;
    for i in 0..numbers.len() {
        divisor = gcd(divisor, numbers[i] as i64);
    }
    println!("{sum} {} {divisor}", sum / numbers.len() as i64);
}
"#;
    let bugs = [
        ("0..numbers", "0..=numbers", "numbers[i]", "index out of bounds"),
        ("split_whitespace()", "split(' ')", "parse()", "InvalidDigit"),
        (
            "map(|&it| it as i64).sum::<i64>()",
            "sum::<i32>() as i64",
            "let sum",
            "add with overflow",
        ),
    ];
    check("rustc", "rs", right, &bugs);
}

#[test]
fn in_python() {
    let right = "import statistics
def gcd(a, b):
    if b == 0:
        return a
    return gcd(b, a % b)
n = int(input())
numbers = [int(word) for word in input().split()]
divisor = i = 0
while i < n: divisor = gcd(divisor, numbers[i]); i += 1
print(sum(numbers), int(statistics.mean(numbers)), divisor)
";
    let bugs = [
        ("i < n", "i <= n", "while", "IndexError"),
        ("int(word)", "word", "a % b", "TypeError"),
        ("gcd(b, a % b)", "gcd(a, b)", "return gcd", "RecursionError"),
        ("mean(numbers)", "mean(numbers[n:])", "print", "StatisticsError"),
        ("input().split()", "input()", "numbers =", "ValueError"),
        (
            "i < n: divisor = gcd(divisor, numbers[i]); i += 1",
            "i < n: divisor = 1",
            "while",
            "time goes",
        ),
    ];
    check("python3", "py", right, &bugs);
}

#[test]
fn in_java() {
    let right = r#"import java.util.Scanner;
public class Main {
    static long gcd(long a, long b) {
        if (b == 0) return a;
        return gcd(b, a % b);
    }
    public static void main(String[] arguments) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt();
        long sum = 0, divisor = 0;
        int[] numbers = new int[n];
        for (int i = 0; i < n; i++) {
            numbers[i] = in.nextInt();
            sum += numbers[i];
            divisor = gcd(divisor, numbers[i]);
        }
        System.out.println(sum + " " + sum / n + " " + divisor);
    }
}
"#;
    let bugs = [
        ("new int[n]", "new int[n - 1]", "numbers[i] =", "ArrayIndexOutOfBounds"),
        ("i] = in.nextInt()", "i] = Integer.parseInt(in.nextLine())", "parseInt", "NumberFormat"),
        ("new int[n]", "null", "numbers[i] =", "NullPointerException"),
    ];
    check("javac", "java", right, &bugs);
}

#[test]
fn in_javascript() {
    let right = r#"const lines = require("fs").readFileSync(0, "utf8").split("\n");
function gcd(a, b) {
    if (b === 0) return a;
    return gcd(b, a % b);
}
const numbers = lines[1].split(" ").map(Number);
let sum = 0;
for (const number of numbers) sum += number;
console.log(`${sum} ${sum / numbers.length} ${numbers.reduce(gcd)}`);
"#;
    let bugs = [
        ("lines[1]", "lines[3]", "lines[3]", "TypeError: Cannot read"),
        ("let sum", "const sum", "sum +=", "Assignment to constant"),
        ("numbers.reduce", "number.reduce", "console", "ReferenceError"),
    ];
    check("node", "js", right, &bugs);
}

#[test]
fn in_go() {
    let right = r#"package main
import "fmt"
func main() {
    var n, sum, divisor int
    fmt.Scan(&n)
    numbers := make([]int, n)
    for i := 0; i < n; i++ {
        fmt.Scan(&numbers[i])
        sum += numbers[i]
        for b := numbers[i]; b != 0; { divisor, b = b, divisor%b }
    }
    fmt.Println(sum, sum/n, divisor)
}
"#;
    check("go", "go", right, &[("i < n", "i <= n", "&numbers[i]", "index out of range [4]")]);
}
