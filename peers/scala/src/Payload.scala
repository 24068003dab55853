package busyhour

/** The requests and their replies, byte for byte as `tcp load` makes them. Each is a
  * window on an array. An empty `expect` means an echo.
  */
final class Payload(val size: Int, expect: Array[Byte]):
  private val Windows: Int = 4093
  private val echo: Boolean = expect.isEmpty

  val requests: Array[Byte] =
    if echo then Iterator.iterate(1L)(_ * 48271 % Int.MaxValue).drop(1).map(_.toByte).take(size + Windows).toArray
    else Array.tabulate(size)(i => "Ping"(i % 4).toByte)

  val replies: Array[Byte] = if echo then requests else expect
  val replySize: Int = if echo then size else expect.length

  def firstWindow(connection: Int): Int = if echo then connection % Windows * 61 % Windows else 0
  def nextWindow(window: Int): Int = if echo then (window + 1) % Windows else 0
