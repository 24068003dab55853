package busyhour

import java.net.{InetAddress, InetSocketAddress}
import java.util.HexFormat

/** The settings that the Go side passes as `NAME VALUE ...`, checked and with defaults filled in. */
final class Args(words: Seq[String]):
  private val values: Map[String, String] = words.grouped(2).map(pair => pair(0) -> pair(1)).toMap

  def int(name: String): Int = values(name).toInt
  def long(name: String): Long = values(name).toLong
  def flag(name: String): Boolean = values(name).toBoolean

  /** Bytes are passed as an `x` followed by hex, so that the locale cannot alter them. */
  def bytes(name: String): Array[Byte] = HexFormat.of.parseHex(values(name).tail)

  def address: InetSocketAddress = InetSocketAddress(InetAddress.getByName(values("ip")), int("port"))

@main def peer(program: String, words: String*): Unit =
  val args: Args = Args(words)
  program match
    case "tcp_serve" => Server.run(args)
    case "tcp_load"  => Load.run(args)
    case other       => sys.error(s"there is no program $other")

def daemon(work: Runnable): Thread =
  val thread: Thread = Thread(work)
  thread.setDaemon(true)
  thread
