package busyhour

import java.util.concurrent.atomic.{AtomicInteger, AtomicLongArray}

/** A histogram that keeps the leading ten bits of each value. Many threads may add to it at once. */
final class Histogram:
  private val counts: AtomicLongArray = AtomicLongArray(55 * 512)

  def add(value: Long): Unit =
    val shift: Int = math.max(0, 54 - java.lang.Long.numberOfLeadingZeros(value))
    counts.incrementAndGet(shift * 512 + (value >> shift).toInt)

  def json: String =
    val pairs: Seq[String] = for i <- 0 until counts.length if counts.get(i) > 0 yield s"[${middle(i)},${counts.get(i)}]"
    pairs.mkString("[", ",", "]")

  private def middle(index: Int): Long =
    val shift: Int = math.max(0, index / 512 - 1)
    ((index - shift * 512L) << shift) + (1L << shift) / 2

/** The results of one step of a load. */
final class Tally:
  val latency, connect: Histogram = Histogram()
  val refused, resets, timeouts, wrong: AtomicInteger = AtomicInteger()

  def json: String =
    val jvm: String = s"${sys.props("java.vm.name")} ${sys.props("java.version")}, ${sys.props("java.vm.info")}"
    s"""{"latency_ns":${latency.json},"connect_ns":${connect.json},"refused":$refused,"resets":$resets,""" +
      s""""timeouts":$timeouts,"wrong":$wrong,"env":{"jvm":"$jvm"}}"""
