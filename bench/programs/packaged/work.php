<?php
// Runs the interpreter, which keeps its state in fixed registers, with fibers and exceptions.
$fiber = new Fiber(function () {
    for ($seed = 1; ; ) {
        Fiber::suspend($seed = $seed * 48271 % 2147483647);
    }
});
$fiber->start();
$names = [];
for ($i = 0; $i < 200000; $i++) {
    try {
        $number = $fiber->resume();
        $names[] = preg_replace('/[0-4]+/', '#', (string) intdiv($number, $number % 8));
    } catch (DivisionByZeroError $error) {
        $names[] = $error->getMessage();
    }
}
usort($names, fn ($a, $b) => strcmp($a, $b));
echo hash('sha256', json_encode($names)), "\n";
