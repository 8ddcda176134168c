# Runs threads, fibers, exceptions, a signal handler and a forked child.
require "digest"
require "json"

def work(seed)
  numbers = Enumerator.new { |out| loop { out << (seed = seed * 48_271 % 2_147_483_647) } }
  items = Array.new(40_000) do
    number = numbers.next
    raise ArgumentError, number.to_s if (number % 8).zero?

    { name: number.to_s.gsub(/[0-4]+/, "#") }
  rescue ArgumentError => e
    { name: e.message }
  end
  Digest::SHA256.hexdigest(JSON.generate(items.sort_by { |item| item[:name] }))
end

puts [1, 2].map { |seed| Thread.new { work(seed) } }.map(&:value)
signals = Queue.new
trap("USR1") { signals << "signalled" }
Process.wait(fork { Process.kill("USR1", Process.ppid) })
puts signals.pop
