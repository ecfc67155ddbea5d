package tangle;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lists and maps that point at each other as it is told: `OBJECT STEP VALUE`, where `#3` is an object and `-` removes. */
public class Tangle {
    static Object root;

    @SuppressWarnings("unchecked")
    public static void main(String[] arguments) throws Exception {
        List<Object> objects = new ArrayList<>();
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++) {
            objects.add(i % 2 == 0 ? new HashMap<>() : new ArrayList<>());
        }
        root = objects.get(0);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            Object holder = objects.get(Integer.parseInt(words[0]));
            Object value = words[2].startsWith("#") ? objects.get(Integer.parseInt(words[2].substring(1))) : words[2];
            if (holder instanceof Map) {
                ((Map<String, Object>) holder).compute(words[1], (key, old) -> words[2].equals("-") ? null : value);
            } else if (words[2].equals("-")) {
                ((List<Object>) holder).remove(Integer.parseInt(words[1]));
            } else {
                ((List<Object>) holder).add(Integer.parseInt(words[1]), value);
            }
            System.out.println("ok");
        }
    }
}
