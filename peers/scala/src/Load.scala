package busyhour

import java.io.IOException
import java.net.{InetSocketAddress, Socket}
import java.util.Arrays
import java.util.concurrent.atomic.AtomicInteger
import java.util.concurrent.{CountDownLatch, ExecutorService, Executors, Phaser, TimeUnit}
import scala.io.Source

/** The twin of `tcp load`: blocking sockets, and a thread for each. Times are in nanoseconds. */
final class Load(server: InetSocketAddress, count: Int, payload: Payload, noDelay: Boolean, timeout: Long):
  private val threads: ExecutorService = Executors.newCachedThreadPool(daemon(_))
  private var connections: Seq[Connection] = Nil

  def open(): Tally =
    connections = Seq.tabulate(count)(Connection(_, payload))
    step(together = false)(_.connect(server, noDelay, _))

  /** Sends `requests` requests on each connection. If that is 0, it sends for `duration`. */
  def talk(requests: Long, duration: Long): Tally =
    if requests > 0 then step(together = true)(_.talk(requests, Long.MaxValue, _))
    else step(together = true)(_.talk(Long.MaxValue, duration, _))

  def close(): Tally =
    connections.foreach(_.close())
    Tally()

  // This thread checks the timeouts. A timeout on the socket would cost two more system calls per read.
  private def step(together: Boolean)(work: (Connection, Tally) => Unit): Tally =
    val tally: Tally = Tally()
    val live: Seq[Connection] = connections.filter(_.isOpen)
    val done: CountDownLatch = CountDownLatch(live.size)
    // Without a gate the first threads would be done before the last began, and round trips would
    // look short. A latch wakes its waiters one after another; a Phaser wakes all before any goes on.
    val gate: Phaser = Phaser(1)
    for connection <- live do
      threads.execute: () =>
        if together then gate.awaitAdvance(0)
        try work(connection, tally)
        finally done.countDown()
    gate.arrive()
    while !done.await(timeout / 8 + 1, TimeUnit.NANOSECONDS) do live.foreach(_.expireAfter(timeout))
    tally

object Load:
  /** Takes a step for each line of input, and prints its tally. */
  def run(args: Args): Unit =
    Rehearsal.run(args.int("rehearsal"), args.bytes("expect"), args.int("size"))
    val payload: Payload = Payload(args.int("size"), args.bytes("expect"))
    val load: Load = Load(args.address, args.int("conns"), payload, args.flag("nodelay"), args.long("timeout_ns"))
    for order <- Source.stdin.getLines() do
      val tally: Tally = order match
        case "open"  => load.open()
        case "warm"  => load.talk(0, args.long("warmup_ns"))
        case "talk"  => load.talk(args.long("requests"), args.long("duration_ns"))
        case "close" => load.close()
        case other   => sys.error(s"there is no step $other")
      println(tally.json)
    load.close()

private final class Connection(id: Int, payload: Payload):
  private val NotWaiting: Long = Long.MinValue
  private val socket: Socket = Socket()
  private val buffer: Array[Byte] = new Array(payload.replySize + 1) // to notice a byte too many
  private var window: Int = payload.firstWindow(id)
  @volatile private var waitingSince: Long = NotWaiting
  @volatile private var expired: Boolean = false

  def isOpen: Boolean = !socket.isClosed
  def close(): Unit = socket.close()

  def expireAfter(timeout: Long): Unit =
    val since: Long = waitingSince
    if since != NotWaiting && System.nanoTime() - since > timeout then
      expired = true
      close()

  def connect(server: InetSocketAddress, noDelay: Boolean, tally: Tally): Unit =
    guarded(tally.refused, tally):
      socket.setTcpNoDelay(noDelay)
      waitingSince = System.nanoTime()
      socket.connect(server)
      tally.connect.add(System.nanoTime() - waitingSince)

  def talk(requests: Long, duration: Long, tally: Tally): Unit =
    guarded(tally.resets, tally):
      val start: Long = System.nanoTime()
      var left: Long = requests
      waitingSince = start
      while left > 0 && waitingSince - start < duration && isOpen do
        if roundTrip() then
          val now: Long = System.nanoTime()
          tally.latency.add(now - waitingSince)
          waitingSince = now
          window = payload.nextWindow(window)
          left -= 1
        else lose(tally.wrong)

  /** Reports whether the whole reply was right. */
  private def roundTrip(): Boolean =
    socket.getOutputStream.write(payload.requests, window, payload.size)
    var have: Int = 0
    var right: Boolean = true
    while right && have < payload.replySize do
      val n: Int = socket.getInputStream.read(buffer)
      if n < 0 then throw IOException("closed by the server")
      right = have + n <= payload.replySize && Arrays.equals(buffer, 0, n, payload.replies, window + have, window + have + n)
      have += n
    right

  private def guarded(faults: AtomicInteger, tally: Tally)(work: => Unit): Unit =
    try work
    catch case _: IOException => lose(if expired then tally.timeouts else faults)
    finally waitingSince = NotWaiting

  private def lose(faults: AtomicInteger): Unit =
    faults.incrementAndGet()
    close()
