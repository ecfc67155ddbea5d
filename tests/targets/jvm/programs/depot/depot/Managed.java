package depot;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;

/** The warehouse, with its rows in an MBean for JMX tools. Plain maps are the cheapest form for them to serve. */
public class Managed {
    public interface RowsMBean {
        List<Map<String, Object>> getRows();
    }

    public static class Rows implements RowsMBean {
        final Warehouse warehouse = new Warehouse();

        @Override
        public List<Map<String, Object>> getRows() {
            List<Map<String, Object>> rows = new ArrayList<>();
            for (Warehouse.Row row : warehouse.rows) {
                rows.add(Map.of(
                        "id",
                        row.id,
                        "sender",
                        row.sender,
                        "subject",
                        row.subject,
                        "size",
                        row.size,
                        "unread",
                        row.unread));
            }
            return rows;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Rows rows = new Rows();
        ManagementFactory.getPlatformMBeanServer().registerMBean(rows, new ObjectName("depot:type=Rows"));
        rows.warehouse.serve();
    }
}
