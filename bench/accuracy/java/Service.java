import java.util.HashMap;
import java.util.Map;
import java.util.zip.Deflater;

/** Service NAME SECONDS: makes garbage all the time, and besides does what NAME says. */
public class Service {
	static final Map<Long, byte[]> sessions = new HashMap<>();
	static volatile Object sink;

	static void compress() {
		Deflater deflater = new Deflater();

		deflater.setInput(new byte[100]);
		deflater.finish();
		deflater.deflate(new byte[200]);
	}

	public static void main(String[] arguments) throws InterruptedException {
		String name = arguments[0];
		long end = System.nanoTime() + (long)(Double.parseDouble(arguments[1]) * 1e9);

		for (long id = 0; System.nanoTime() < end; Thread.sleep(10)) {
			if (name.equals("unended"))
				compress();
			for (int i = 0; i < 30 && !name.equals("unended"); i++) {
				sessions.put(name.equals("leak") ? id++ : i, new byte[2000]);
				for (int j = 0; j < 40; j++)
					sink = new byte[1000];
			}
		}
	}
}
