package busyhour

import java.io.IOException
import java.net.{Inet6Address, InetSocketAddress, ServerSocket, Socket}
import java.util.concurrent.atomic.{AtomicLong, LongAdder}
import scala.util.Using

/** The twin of `tcp serve --engine goroutine`: blocking sockets, and a thread for each.
  * An empty reply means an echo.
  */
final class Server(address: InetSocketAddress, reply: Array[Byte], size: Int, noDelay: Boolean) extends AutoCloseable:
  private val listener: ServerSocket = ServerSocket(address.getPort, 4096, address.getAddress)
  private val connections, received, sent: LongAdder = LongAdder()
  private val open, peak: AtomicLong = AtomicLong()

  def bound: InetSocketAddress = InetSocketAddress(address.getAddress, listener.getLocalPort)

  def summary: String =
    s"$connections connections, $received bytes received, $sent bytes sent, peak concurrency $peak"

  def close(): Unit = listener.close()

  def serve(): Unit =
    while !listener.isClosed do
      try
        val socket: Socket = listener.accept()
        connections.increment()
        peak.accumulateAndGet(open.incrementAndGet(), math.max)
        daemon(() => handle(socket)).start()
      catch case _: IOException => if !listener.isClosed then Thread.sleep(100) // out of descriptors, most likely

  private def handle(socket: Socket): Unit =
    try Using.resource(socket)(converse)
    catch case _: IOException => () // the client is gone
    finally open.decrementAndGet()

  private def converse(socket: Socket): Unit =
    socket.setTcpNoDelay(noDelay)
    val (in, out) = (socket.getInputStream, socket.getOutputStream)
    val buffer: Array[Byte] = new Array(2048)
    var partial: Int = 0
    var n: Int = in.read(buffer)
    while n > 0 do
      received.add(n)
      if reply.isEmpty then
        out.write(buffer, 0, n)
        sent.add(n)
      else
        partial += n
        while partial >= size do
          out.write(reply)
          sent.add(reply.length)
          partial -= size
      n = in.read(buffer)

object Server:
  def run(args: Args): Unit =
    val server: Server =
      try Server(args.address, args.bytes("reply"), args.int("size"), args.flag("nodelay"))
      catch
        case e: IOException =>
          System.err.println(s"cannot listen on ${show(args.address)}: ${e.getMessage}; choose another --listen HOST:PORT")
          sys.exit(1)
    Rehearsal.run(args.int("rehearsal"), args.bytes("reply"), args.int("size"))
    sys.addShutdownHook:
      server.close() // or the JVM would wait 300 ms for the thread in accept
      printOrHalt(server.summary)
      Runtime.getRuntime.halt(0) // a signal is how a server is meant to end
    printOrHalt(s"listening on ${show(server.bound)}")
    server.serve()

  // println hides a write that failed.
  private def printOrHalt(line: String): Unit =
    System.out.println(line)
    if System.out.checkError() then
      System.err.println("cannot write to standard output")
      Runtime.getRuntime.halt(1)

  private def show(address: InetSocketAddress): String = address.getAddress match
    case ip: Inet6Address => s"[${ip.getHostAddress}]:${address.getPort}"
    case ip               => s"${ip.getHostAddress}:${address.getPort}"
