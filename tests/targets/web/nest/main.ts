import { NestFactory } from "@nestjs/core";
import { KennelModule } from "./kennel";

NestFactory.create(KennelModule, { logger: false }).then((app) => app.listen(process.argv[2], "127.0.0.1"));
