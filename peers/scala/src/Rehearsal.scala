package busyhour

import java.net.{InetAddress, InetSocketAddress}
import scala.util.Using

/** Runs a server and a client against each other, so that the JIT has compiled both
  * before the real ones start. A short `--warmup` would otherwise measure the interpreter.
  */
object Rehearsal:
  private val Connections: Int = 8
  private val MaxBytes: Int = 1024

  def run(roundTrips: Int, reply: Array[Byte], size: Int): Unit =
    val shortReply: Array[Byte] = reply.take(MaxBytes)
    val shortSize: Int = size.min(MaxBytes)
    Using.resource(Server(InetSocketAddress(InetAddress.getLoopbackAddress, 0), shortReply, shortSize, noDelay = true)): server =>
      daemon(() => server.serve()).start()
      val load: Load = Load(server.bound, Connections, Payload(shortSize, shortReply), noDelay = true, timeout = 10_000_000_000L)
      load.open()
      load.talk(roundTrips / Connections, 0)
      load.close()
